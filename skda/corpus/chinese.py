"""Chinese word segmentation, from the ``zh`` extra."""


def segment_chinese(text: str) -> list[str]:
    """Split text into words, dropping white space."""
    try:
        import rjieba
    except ImportError:
        raise ImportError(
            'Chinese text needs a segmenter. Install it from the skda folder: pip install ".[zh]"'
        ) from None
    return [word for word in rjieba.cut(text) if not word.isspace()]
