"""Tagged spans as pieces of the text that they came from."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from skda.corpus import encode_tags, find_spans, rows_at, token_offsets


def find_entities(texts: Sequence[str], sentences: Sequence, tags: Sequence) -> list[list[dict]]:
    """Each text's entities, such that ``text[entity["start"]:entity["end"]]`` is the entity.

    Examples
    --------
    >>> find_entities(["Hi, Ana!"], [["Hi", ",", "Ana", "!"]], [["O", "O", "B-PER", "O"]])
    [[{'text': 'Ana', 'type': 'PER', 'start': 4, 'end': 7}]]
    """
    coded = encode_tags(tags)
    spans = find_spans(coded)
    rows = rows_at(coded.offsets, spans.starts)
    table = [
        rows,
        spans.starts - coded.offsets[rows],
        spans.ends - coded.offsets[rows],
        spans.kinds,
    ]
    offsets_in = lru_cache(maxsize=1)(lambda row: token_offsets(texts[row], sentences[row]))
    entities: list[list[dict]] = [[] for _ in texts]
    for row, first, after, kind in np.transpose(table).tolist():
        start, end = offsets_in(row)[first][0], offsets_in(row)[after - 1][1]
        text = texts[row][start:end]
        entities[row].append({"text": text, "type": spans.types[kind], "start": start, "end": end})
    return entities
