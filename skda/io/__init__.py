"""Readers and writers for users' files; :mod:`skda.io.datasets` loads public corpora."""

from skda.io.conll import read_conll
from skda.io.errors import InputError, InputWarning
from skda.io.text import read_lines

__all__ = ["InputError", "InputWarning", "read_conll", "read_lines"]
