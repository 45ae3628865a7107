"""What a task whose items are queries adds, so that the engine can bring a query's rows to one partition."""

from abc import abstractmethod
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, TypeAlias

import pyarrow as pa

from reporter._core.arrays import Ints
from reporter._core.findings import Observation
from reporter._readers.log import Log
from reporter._readers.names import Role
from reporter._readers.options import FileOptions, Job
from reporter._readers.table import Table
from reporter._tasks.task import Input, Options, Profile, Settings, Task

# What becomes of the ids if one occurs in two partitions.
RepeatedIds: TypeAlias = Literal["refuse", "drop", "number"]


@dataclass(frozen=True)
class RowJoin:
    """How two tables with a row per candidate are paired, given only a few of their columns."""

    # By table, the columns that are needed as they are, and those that are only compared.
    columns: Mapping[str, tuple[Collection[int], Collection[int]]]
    # For each row of the truth, its row among the predictions and the number of its query.
    rows_and_queries: Callable[[Table, Table], tuple[Ints, Ints]]


@dataclass(frozen=True)
class Grouping:
    """Which rows form a query. With none of `queries`, `size` and `join`, each row is one."""

    options: Any  # with the columns named that the first rows chose
    id_role: Role  # of the queries in tables of texts and metadata
    queries: Mapping[str, int] = field(default_factory=dict)  # by table, the column that names them
    size: Callable[[int], int] | None = None  # how many rows each has, checked against the number of all
    join: RowJoin | None = None
    repeated_ids: RepeatedIds = "refuse"
    # If two tables name queries: the note on those that only the predictions have, among so many.
    note_unmatched: Callable[[pa.Array, int], Observation] | None = None


class QueryTask(Task[Input, Options, Profile, Settings]):
    partition_by = "query"

    @abstractmethod
    def grouping(self, heads: Mapping[str, Table], options: Options, files: FileOptions | None) -> Grouping:
        """`heads` are the first rows of the files or, where `files` is None, of the arguments."""

    @abstractmethod
    def known_headers(self, options: Options, files: FileOptions) -> tuple[str | None, ...]:
        """The names that mark a header, beside the usual ones."""

    @abstractmethod
    def file_table(self, job: Job, side: str, options: Options, log: Log) -> Table:
        """The single file of the `TRUTH` or the `PREDICTIONS`, in a form that can be cut into partitions."""

    @abstractmethod
    def read_tables(
        self, truth: Table, predictions: Table | None, files: FileOptions, options: Options
    ) -> Input:
        """Read some whole queries from files. The predictions may have no rows."""


AnyQueryTask: TypeAlias = QueryTask[Any, Any, Any, Any]
