"""What every tool's export is read into."""

from collections import Counter
from dataclasses import dataclass
from typing import NamedTuple

from skda.io.text.errors import FilePath, warn

Span = tuple[int, int, str]


class Mark(NamedTuple):
    """A span as a file gives it, with the text that the file says it covers, if it does."""

    start: int
    end: int
    type: str
    surface: str | None = None


@dataclass
class Record:
    """One annotator's marks on one text; ``None`` where nobody has looked at it."""

    path: FilePath
    line: int | None
    text: str
    marks: list[Mark] | None
    task: object = None  # equal in the records of one task
    annotator: object = None
    is_ground_truth: bool = False
    prefers_utf16: bool = False
    name: str = ""
    guess_mark: str | None = (
        None  # of the spans that skda select wrote, unless a tool saw them checked
    )


class Tally(Counter):
    """How often each thing was done to a file, by a phrase with ``{}`` for the number."""

    def tell(self, path: FilePath) -> None:
        """Warn of them all at once."""
        if done := [phrase.format(f"{n:,}") for phrase, n in self.items() if n]:
            warn(path, "; ".join(done) + ".")
