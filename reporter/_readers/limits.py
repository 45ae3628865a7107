"""How large an input may be. docs/inputs.md states the same numbers."""

MAX_FILE_BYTES = 16 * 2**30
MAX_UNPACKED_BYTES = 2 * 2**30  # of gzip, xlsx and pipes, whose size is not known beforehand
MAX_SEGMENT_CHARACTERS = 1_000_000
MAX_CLASSES = 1_000_000
MAX_JSON_DEPTH = 100
MAX_SPARSE_CELLS = 50_000_000  # rows times columns, where most of those cells are absent from the input


def gibibytes(size: int) -> str:
    return f"{size / 2**30:.3g} GiB"
