"""Chinese word segmentation, from the ``zh`` extra."""

from skda._extras import import_extra


def segment_chinese(text: str) -> list[str]:
    """Split text into words, dropping white space."""
    rjieba = import_extra("rjieba", "zh", "Splitting Chinese into words")
    return [word for word in rjieba.cut(text) if not word.isspace()]
