"""Word lists (gazetteers)."""

from typing import Any

from skda.io.tables.columns import NUMBER, column, named
from skda.io.tables.formats import Layout, open_table
from skda.io.tables.json_records import iter_json_records, looks_like_json
from skda.io.tables.rows import as_text
from skda.io.text.errors import NO_TEXT, FilePath, InputError, warn
from skda.io.text.labels import label_key
from skda.io.text.source import Source

_NAME_COLUMNS = [{"name", "names", "term", "word", "entity", "text", "phrase"}]
_TYPE_COLUMNS = [{"label", "type"}]
_WORD_KEYS = {"lower", "text", "orth"}


def read_word_list(
    path: FilePath, label: str | None = None, *, encoding: str | None = None
) -> list[str]:
    """Read names, one a line, or the patterns of spaCy and Prodigy that just spell a name.

    Parameters
    ----------
    path : str or path
        What follows a tab on a line is passed over. Of CSV, .xlsx or Parquet, the column such as
        ``name`` or ``term`` is read, or else the first that holds words.
    label : str, default=None
        Which patterns or rows to take, where they have several labels.
    encoding : str, default=None
        Detected unless given.

    Examples
    --------
    >>> "New York" in read_word_list("data/places.txt")
    True
    """
    source = Source(path, encoding)
    if looks_like_json(source.head) or source.suffix in (".json", ".jsonl"):
        names = _patterns(source, label)
    elif source.suffix in (".csv", ".tsv") or source.workbook or source.parquet:
        names = _cells(source, label)
    else:
        source.refuse_markup()
        names = [line.strip().partition("\t")[0].strip() for line in source.lines()]
    if not any(names):
        raise InputError(path, NO_TEXT)
    return list(dict.fromkeys(filter(None, names)))


def _cells(source: Source, label: str | None) -> list[str]:
    table = open_table(source, Layout(header=False), labeled=False)
    rows, header, columns = list(table.rows), table.names, range(table.width)
    keys = [label_key(as_text(cell)) for row in rows[:1] for cell in row.cells]
    if not header and {"id", *_NAME_COLUMNS[0]}.intersection(keys):
        header, rows = keys, rows[1:]
    worded = [at for at in columns if not all(map(NUMBER.fullmatch, column(rows, at)))]
    for at in named(header, _TYPE_COLUMNS, columns)[:1]:
        rows = [row for row in rows if label_key(row.cell(at)) == label_key(label)] or rows
    chosen = (named(header, _NAME_COLUMNS, worded) or worded)[:1]
    return [as_text(row.cell(at)).strip() for row in rows for at in chosen]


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
