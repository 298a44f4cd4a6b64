"""Word lists (gazetteers)."""

from typing import Any

from skda.io.tables.json_records import iter_json_records, looks_like_json
from skda.io.text.errors import NO_TEXT, FilePath, InputError, warn
from skda.io.text.labels import label_key
from skda.io.text.source import Source

_WORD_KEYS = {"lower", "text", "orth"}


def read_word_list(
    path: FilePath, label: str | None = None, *, encoding: str | None = None
) -> list[str]:
    """Read names, one a line, or the patterns of spaCy and Prodigy that just spell a name.

    Parameters
    ----------
    path : str or path
        What follows a tab on a line is passed over.
    label : str, default=None
        Which patterns to take, where they have several labels.
    encoding : str, default=None
        Detected unless given.

    Examples
    --------
    >>> "New York" in read_word_list("data/places.txt")
    True
    """
    source = Source(path, encoding)
    if looks_like_json(source.head):
        names = _patterns(source, label)
    else:
        source.refuse_markup()
        names = [line.strip().partition("\t")[0].strip() for line in source.lines()]
    if not any(names):
        raise InputError(path, NO_TEXT)
    return list(dict.fromkeys(filter(None, names)))


def _patterns(source: Source, label: str | None) -> list[str]:
    records = [record for _, record in iter_json_records(source.pieces(), source.path)]
    labels = {label_key(record.get("label")) for record in records}
    if len(labels) > 1:
        if label_key(label) not in labels:
            problem = (
                f"its patterns have several labels. Choose one of {', '.join(sorted(labels))}."
            )
            raise InputError(source.path, problem)
        records = [r for r in records if label_key(r.get("label")) == label_key(label)]
    names = [_spelled(record.get("pattern")) for record in records]
    if not all(names):
        warn(source.path, f"left out {names.count(''):,} patterns that are more than a name.")
    return names


def _spelled(pattern: Any) -> str:
    if not isinstance(pattern, list):
        return pattern if isinstance(pattern, str) else ""
    parts = [item for token in pattern if isinstance(token, dict) for item in token.items()]
    words = [word for key, word in parts if key.lower() in _WORD_KEYS and isinstance(word, str)]
    return " ".join(words) if len(words) == len(parts) == len(pattern) else ""
