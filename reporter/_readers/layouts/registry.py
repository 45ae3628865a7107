"""The outside layouts that any file is tried against. A new one takes a file here and an entry below.

Each function returns None for a file of another layout, and the first table wins. Layouts that suit only one
kind of input, such as TREC's, are called by the task that reads it.
"""

from collections.abc import Callable

from reporter._readers.layouts import (
    conll,
    coqa,
    fairseq,
    labelled_lines,
    mrqa,
    savetxt,
    squad,
    trec,
    wmt,
    write_table,
)
from reporter._readers.source.files import File
from reporter._readers.table import Table
from reporter._readers.tables.headers import Hints

# These parse a text file in place of the general rules, unless it is JSON or --format says lines.
TEXT_LAYOUTS: dict[str, Callable[[File, Hints], Table | None]] = {
    "WMT": wmt.read,
    "fairseq": fairseq.read,
    "CoNLL": conll.read,
    "fastText": labelled_lines.read_fasttext,
    "LIBSVM": labelled_lines.read_libsvm,
    "numpy.savetxt": savetxt.read,
    "write.table": write_table.read,
}

# These reshape the table that the general rules made of JSON or JSON Lines.
JSON_LAYOUTS: dict[str, Callable[[File, Table], Table | None]] = {
    "MRQA": mrqa.unnest,
    "SQuAD": squad.unnest,
    "CoQA": coqa.unnest,
}

# The general rules would take each line of these for one label or text, and give a plausible score.
MISTAKEN_FOR_LINES: dict[str, Callable[[str], bool]] = {"TREC": trec.is_plainly, "CoNLL": conll.is_plainly}
