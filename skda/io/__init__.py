"""Readers and writers for users' files; :mod:`skda.io.datasets` loads public corpora."""

from skda.io.conll import read_conll
from skda.io.conll_writer import write_conll
from skda.io.documents import read_labeled, read_texts
from skda.io.errors import InputError, InputWarning
from skda.io.parallel import read_links, read_parallel, write_links
from skda.io.text import read_lines

__all__ = [
    "InputError",
    "InputWarning",
    "read_conll",
    "read_labeled",
    "read_lines",
    "read_links",
    "read_parallel",
    "read_texts",
    "write_conll",
    "write_links",
]
