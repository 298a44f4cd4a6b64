"""Model files: one versioned, checksummed file, from which no code is run."""

from skda.persistence.model_file import load, save

__all__ = ["load", "save"]
