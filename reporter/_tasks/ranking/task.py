"""Ranking, as the engine and the reports use it."""

from collections.abc import Sequence
from dataclasses import fields, replace
from typing import TypeVar

from reporter._core.errors import InputError
from reporter._core.findings import Check
from reporter._readers.log import Log
from reporter._readers.options import FileOptions, Job
from reporter._tasks.ranking.checks.selection import candidates_checks, ranking_checks
from reporter._tasks.ranking.options import CandidatesOptions, RankingOptions
from reporter._tasks.ranking.read.list_files import read_lists
from reporter._tasks.ranking.read.lists import ListsInput, lists_input
from reporter._tasks.ranking.read.roles import ColumnFlags
from reporter._tasks.ranking.read.runs import RunInput, read_run, run_input
from reporter._tasks.ranking.report.composer import CandidatesComposer, RankingComposer
from reporter._tasks.ranking.score.evaluate import evaluate_lists, evaluate_run
from reporter._tasks.ranking.score.evaluation import CandidatesEvaluation, RankingEvaluation
from reporter._tasks.ranking.score.settings import RankingSettings, checked_settings
from reporter._tasks.task import Arguments, Task

Input = TypeVar("Input")
Options = TypeVar("Options", bound=RankingOptions)


def column_flags(options: RankingOptions, files: FileOptions) -> ColumnFlags:
    if files.score_col and options.rank_col:
        raise InputError("--score-col and --rank-col both give the order. Pass one of them.")
    for flag, columns in (("--truth-col", files.truth_col), ("--score-col", files.score_col)):
        if len(columns) > 1:
            raise InputError(f"{flag} names one column here. To compare systems, give each its own file.")
    grade, score = (next(iter(columns), None) for columns in (files.truth_col, files.score_col))
    return ColumnFlags(options.query_col, options.doc_col, grade, score, options.rank_col)


class _QueryTask(Task[Input, Options, None, RankingSettings]):
    partition_by = "query"

    def prepare(self, options: Options, files: FileOptions, log: Log) -> Options:
        return replace(options, k=self.resolve(options, None, log).k)

    def profile(self, data: Input, options: Options) -> None:
        return None

    def resolve(self, options: Options, profile: None, log: Log) -> RankingSettings:
        return checked_settings(
            **{each.name: getattr(options, each.name) for each in fields(RankingSettings)}
        )


class RankingTask(_QueryTask[RunInput, RankingOptions]):
    options = RankingOptions
    evaluation = RankingEvaluation
    composer = RankingComposer

    def read_arguments(self, arguments: Arguments, options: RankingOptions, log: Log) -> RunInput:
        return run_input(log=log, **arguments)

    def read_files(self, job: Job, options: RankingOptions, log: Log) -> RunInput:
        flags = column_flags(options, job.files)
        return read_run(job.truth, job.predictions or job.truth, job.files, flags, log)

    def score(self, data: RunInput, settings: RankingSettings) -> RankingEvaluation:
        return evaluate_run(data.qrels, data.run, settings, data.annotations)

    def checks(self, evaluation: RankingEvaluation) -> Sequence[Check[RankingEvaluation]]:
        return ranking_checks(evaluation)


class CandidatesTask(_QueryTask[ListsInput, CandidatesOptions]):
    options = CandidatesOptions
    evaluation = CandidatesEvaluation
    composer = CandidatesComposer

    def read_arguments(self, arguments: Arguments, options: CandidatesOptions, log: Log) -> ListsInput:
        return lists_input(log=log, group_size=options.group_size, **arguments)

    def read_files(self, job: Job, options: CandidatesOptions, log: Log) -> ListsInput:
        flags = column_flags(options, job.files)
        return read_lists(job.truth, job.predictions, job.files, flags, options.group_size, log)

    def score(self, data: ListsInput, settings: RankingSettings) -> CandidatesEvaluation:
        return evaluate_lists(data.candidates, settings, data.annotations)

    def checks(self, evaluation: CandidatesEvaluation) -> Sequence[Check[RankingEvaluation]]:
        return candidates_checks(evaluation)


RANKING = RankingTask()
CANDIDATES = CandidatesTask()
