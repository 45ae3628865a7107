"""Notes of several partitions merge by their templates and counts."""

from dataclasses import replace

import pytest

import reporter
from reporter._core.findings import INPUT_ASSUMPTION, Found
from reporter._core.notes import merged_notes
from reporter._messages import listed, msg, msgn, sentences


def counting(count, line, file="a"):
    lead = msgn("{count} row of {file} is odd.", "{count} rows of {file} are odd.", count, file=file)
    detail = sentences(msg("See line {first_line}.", first_line=line), msg("Mend all {count}.", count=count))
    return INPUT_ASSUMPTION.observed(Found(lead, detail, {"count": count, "line": line}, count / 10))


def test_counts_add_up_and_the_first_example_stays():
    (note,) = merged_notes([[counting(1, 7)], [], [counting(2, 31)]], [10, 10, 10])
    assert note.message == "3 rows of a are odd. See line 7. Mend all 3."
    assert (note.evidence, note.stake) == ({"count": 3, "line": 7}, pytest.approx(0.1))


def test_any_other_difference_keeps_notes_apart():
    notes = counting(1, 7), counting(1, 7, file="b")
    assert [note.message for note in merged_notes([[note] for note in notes], [10, 10])] == [
        note.message for note in notes
    ]


def test_the_rest_of_a_shortened_list_is_not_added_up():
    note = INPUT_ASSUMPTION.observed(Found(msg("Use {columns}.", columns=listed(list("abcde"))), stake=0.5))
    assert merged_notes([[note], [note], []], [1, 1, 1]) == (note,)


def test_a_count_that_only_picks_the_plural_is_not_added_up():
    note = INPUT_ASSUMPTION.observed(
        Found(msgn("Column {names} is unused.", "Columns {names} are unused.", 1, names="a"))
    )
    assert merged_notes([[note], [note]], [1, 1]) == (note,)


def test_a_note_about_all_rows_needs_every_partition_with_predictions():
    note = replace(INPUT_ASSUMPTION.observed(Found(msg("It is sorted."))), of_all_rows=True)
    assert merged_notes([[note], [note], []], [1, 1, 1], predicted=2) == (note,)
    assert merged_notes([[note], [note], []], [1, 1, 1], predicted=3) == ()
    with pytest.raises(reporter.InputError, match="only some"):
        merged_notes([[replace(note, error_if_partial="only some")], []], [1, 1], predicted=2)


def test_concat_adds_up_the_notes_of_shards_but_not_of_one_results_subsets():
    def cut_grades(result):
        return [
            each.evidence["fractional_grades"]
            for each in result.findings
            if "was cut" in each.message or "were cut" in each.message
        ]

    first = reporter.evaluate_candidates([[1.5, 0], [1, 0]], [[2, 1], [2, 1]], queries=["a", "b"])
    second = reporter.evaluate_candidates([[2.5, 1.5]], [[2, 1]], queries=["c"])
    assert cut_grades(reporter.concat([first, second])) == [3]
    assert cut_grades(
        reporter.concat([first.select({"a": True, "b": False}), first.select({"a": False, "b": True})])
    ) == [1]
