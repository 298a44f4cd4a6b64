"""Word links in ``i-j`` form."""

import re
from collections.abc import Iterable, Sequence

from skda.io.parallel.sentences import check_line_count
from skda.io.text.errors import FilePath, InputError, quoted
from skda.io.text.lines import iter_lines
from skda.io.text.output import write_text

LINK = re.compile(r"([0-9]{1,9})[-p?]([0-9]{1,9})")


def read_links(
    path: FilePath, n_pairs: int | None = None, *, encoding: str | None = None
) -> list[list[tuple[int, int]]]:
    """Read links such as ``0-0 1-2``, a line for each of ``n_pairs`` sentence pairs.

    Those marked as just possible, ``1p2`` or ``1?2``, count like the others.
    """
    rows = []
    known: dict[str, tuple] = {}  # few distinct links occur, so each is parsed and held once
    for number, line in enumerate(iter_lines(path, encoding=encoding), 1):
        links = line.split()
        for link in links:
            if link not in known:
                if not (found := LINK.fullmatch(link)):
                    problem = f"{quoted(link)} is no link. Write each as i-j, counting from 0."
                    raise InputError(path, problem, number)
                known[link] = tuple(map(int, found.groups()))
        rows.append([known[link] for link in links])
    if n_pairs is not None:
        while len(rows) > n_pairs and not rows[-1]:
            rows.pop()
        check_line_count(path, len(rows), "the parallel text", n_pairs)
    return rows


def write_links(path: FilePath, links: Iterable[Sequence[tuple[int, int]]]) -> None:
    """Write a line of ``i-j`` links for each sentence pair, atomically."""
    with write_text(path) as file:
        file.writelines(" ".join([f"{i}-{j}" for i, j in row]) + "\n" for row in links)
