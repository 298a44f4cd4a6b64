"""Which columns of a table hold the text and the labels."""

import re
from collections.abc import Sequence

from skda.io.tables.rows import Row, as_text
from skda.io.text.labels import label_key

# The names of each kind of column; those in an earlier set win.
TEXT_NAMES = (
    {"text", "texts", "texto", "tekst", "texte", "testo", "文本", "текст", "テキスト"},
    {"body", "content", "message", "sentence", "document", "description", "comment", "review"}
    | {"tweet", "post", "utterance", "feedback", "ticket", "comments", "reviews", "messages"}
    | {"kommentar", "nachricht", "beschreibung", "commentaire", "comentario", "mensaje", "metin"}
    | {"内容", "评论", "正文", "本文"},
)
LABEL_NAMES = (
    {"label", "labels", "etiqueta", "étiquette", "etiket", "标签", "ラベル"},
    {"class", "category", "sentiment", "polarity", "topic", "intent", "emotion", "target"}
    | {"tag", "gold", "y", "classes", "categories", "topics", "intents", "emotions", "tags", "cats"}
    | {"kategorie", "klasse", "catégorie", "classe", "categoría", "categoria", "categorie", "类别"},
)
NUMBER = re.compile(r"[-+]?\d[\d.,:/ -]*")
# Scripts without spaces get a word for every few characters.
_WORDS = re.compile(r"[\u3040-\u9fff]{1,2}|[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff]{1,4}|\w\S*")


def column(rows: Sequence[Row], at: int) -> list[str]:
    """The start of each cell of a column that is not empty."""
    return [cell for row in rows if (cell := as_text(row.cell(at)).strip()[:200])]


def count_words(cell: str) -> int:
    return len(_WORDS.findall(cell[:200]))


def last_word(name: str) -> str:
    """What a column's name ends in: ``text`` for ``Review text``, ``data.text``, ``reviewText``."""
    return re.split(r"[ _.-]", label_key(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)))[-1]


def is_prose(cells: list[str]) -> bool:
    words = [cell for cell in cells if not NUMBER.fullmatch(cell)]
    return len(words) > len(cells) / 2 and sum(map(count_words, words)) >= 3 * len(words)


def is_closed(cells: list[str]) -> bool:
    """Whether a column's values recur, as labels do, alone or in lists."""
    parts = {label_key(part) for cell in set(cells) for part in cell.split(",")}
    return bool(cells) and min(len(parts), len(set(map(label_key, cells)))) <= len(cells) / 2


def find_column(names: Sequence[str], width: int, wanted: str) -> int | None:
    """The place of the column with some name, or some number counted from 1."""
    if wanted in names:
        return names.index(wanted)
    keys = [label_key(name) for name in names]
    if label_key(wanted) in keys:
        return keys.index(label_key(wanted))
    is_number = wanted.isdecimal() and len(wanted) < 10
    return int(wanted) - 1 if is_number and 1 <= int(wanted) <= width else None


def named(names: Sequence[str], ranks: Sequence[set[str]], columns: Sequence[int]) -> list[int]:
    """The columns with the best kind of name: a whole name, then one that ends in such a word."""
    for words in ranks if names else ():
        for key in (label_key, last_word):
            if found := [at for at in columns if key(names[at]) in words]:
                return found
    return []


def text_candidates(
    names: Sequence[str], rows: Sequence[Row], columns: list[int], labeled: bool
) -> list[int]:
    """The columns that may be the text; one, where that is evident."""
    cells = {at: column(rows, at) for at in columns}
    empty = [at for at in columns if not cells[at]]
    columns = [at for at in columns if cells[at]] or columns
    # "ticket" or "post" is as often the name of a number.
    worded = [at for at in columns if any(re.search(r"\s|^\D+$", cell) for cell in cells[at])]
    if found := named(names, TEXT_NAMES, worded) or named(names, TEXT_NAMES[:1], columns):
        return found
    prose = [at for at in columns if is_prose(cells[at])]
    if found := named(names, TEXT_NAMES[:1] if prose else TEXT_NAMES, empty):
        return found
    labels = named(names, LABEL_NAMES, columns)
    # Ids or labels are no text, even where nothing else is.
    unlikely = [at for at in labels if is_closed(cells[at])]
    unlikely += [at for at in columns if cells[at] and all(map(NUMBER.fullmatch, cells[at]))]
    if set(unlikely) == set(columns):
        return []
    for candidates in (
        columns,
        [at for at in columns if at not in labels],
        [at for at in worded if at not in labels and not is_closed(cells[at])],
        [at for at in prose if at not in labels],
    ):
        if len(candidates) == 1:
            return candidates
    if len(columns) == 2 and (labeled or len(prose) < 2):
        short, long = sorted(columns, key=lambda at: sum(map(len, cells[at])))
        if sum(map(len, cells[long])) >= 2 * sum(map(len, cells[short])):
            return [long]
    return prose or columns


def label_candidates(names: Sequence[str], rows: Sequence[Row], columns: list[int]) -> list[int]:
    """The columns that may be the labels; one, where that is evident."""
    if found := named(names, LABEL_NAMES, columns):
        return found
    cells = {at: column(rows, at) for at in columns}
    ids = named(names, [{"id"}], columns)
    columns = [at for at in columns if cells[at] and at not in ids] or [
        at for at in ids if cells[at]
    ]
    # A column in which no value recurs is an id.
    return [at for at in columns if len(rows) < 10 or len(set(cells[at])) < len(cells[at])]
