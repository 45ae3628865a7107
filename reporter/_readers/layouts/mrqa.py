"""MRQA: a line that describes the set, then one of SQuAD's paragraphs on each line."""

from reporter._readers.layouts.squad import question_table
from reporter._readers.source.files import File
from reporter._readers.table import Table


def unnest(file: File, table: Table) -> Table | None:
    match table.records(2):
        case [{"header": _}, {"qas": _}]:
            return question_table(file, table.records()[1:])
    return None
