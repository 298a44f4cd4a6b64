"""How much the readers take. Each limit is far above real use; past it they refuse at once."""

LINE_CHARACTERS = 10_000_000  # also a table's cell
SENTENCE_TOKENS = 1_000_000
COLUMNS = 16_384
SHEET_ROWS = 1_048_576  # as in Excel
LABELS = 2_000  # classes, or tags
CLUSTERS = 10_000
# Text packs about 4 to 1, and very regular files 50 to 1; a gzip or zip bomb, 1,000 to 1.
PACKING_RATIO = 200
FREELY_UNPACKED_BYTES = 64 * 2**20
MODEL_BYTES = 16 * 2**30


def unpacked_limit(packed_bytes: int) -> int:
    """The most bytes that a compressed file of some size may unpack to."""
    return FREELY_UNPACKED_BYTES + PACKING_RATIO * packed_bytes
