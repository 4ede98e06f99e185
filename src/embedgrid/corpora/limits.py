"""The largest input that is accepted."""

MAX_TRAINING_FILE_BYTES = 10 * 10**9
# A workbook is compressed, and is unpacked whole.
MAX_WORKBOOK_BYTES = 500 * 10**6
MAX_TEXT_CHARACTERS = 5_000_000
MAX_CLASSES = 1000  # Or tags.
MAX_TEXT_COLUMNS = 10
MAX_EXTRA_COLUMNS = 50
