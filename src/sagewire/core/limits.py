"""The sizes past which input is refused, each well above what people really bring."""

MIB = 1 << 20

MAX_FILE_BYTES = 256 * MIB
MAX_UNPACKED_BYTES = 1024 * MIB
MAX_PAGES = 20_000
MAX_PIXELS = 200_000_000
MAX_QUESTION_CHARS = 8_000
MAX_SEARCH_RESULTS = 200
MAX_JSON_BODY_BYTES = 4 * MIB
MAX_METADATA_DEPTH = 16
