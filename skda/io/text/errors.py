"""The error for a file that cannot be read as asked, and the warning for one that was mended."""

import os
import warnings

STANDARD_STREAM = "-"
NO_TEXT = "it has no text. Check that it is the right file."
FilePath = str | os.PathLike[str]


class InputError(ValueError):
    """A fault in a file; the message names the file, the line if there is one, and the remedy."""

    def __init__(self, path: FilePath, problem: str, line: int | None = None) -> None:
        super().__init__(path, problem, line)
        self.path, self.problem, self.line = path, problem, line

    def __str__(self) -> str:
        place = "" if self.line is None else f", line {self.line}"
        return f"{display_name(self.path)}{place}: {self.problem}"


class InputWarning(UserWarning):
    """Something in a file was passed over or respelled."""


def warn(path: FilePath, message: str) -> None:
    """Tell the user what was done about something odd in a file."""
    warnings.warn(f"{display_name(path)}: {message}", InputWarning, stacklevel=3)


def display_name(path: FilePath) -> str:
    """How messages call a file."""
    return "standard input" if path == STANDARD_STREAM else os.fspath(path)


def quoted(value: object, width: int = 40) -> str:
    """A value from a file, short enough for a message."""
    text = str(value)
    return repr(text if len(text) <= width else text[: width - 3] + "...")
