from pathlib import Path

import pytest

from reporter import InputError
from reporter._cli.grid import makes_study, runs_of, suggest_seed_field


@pytest.fixture
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def write(*names):
        for name in names:
            Path(name).parent.mkdir(parents=True, exist_ok=True)
            Path(name).write_text("a\n")

    return write


def places(*patterns, names=None, info=None):
    return [(run.system, run.info) for run in runs_of(patterns, names, info)]


def test_systems_sort_naturally_and_whole_seeds_are_numbers(files):
    files("m10/s2.txt", "m2/s10.txt", "m2/s09.txt", "m2/notes.md", ".cache/s1.txt")
    assert places("{system}/s{seed}.txt") == [("m2", {"seed": 9}), ("m2", {"seed": 10}), ("m10", {"seed": 2})]


def test_other_fields_and_flags_become_info(files):
    files("[a]+b/lr1e-5.txt")
    assert places("{system}/lr{lr}.txt", info=["commit=007"]) == [("[a]+b", {"commit": "007", "lr": "1e-5"})]


def test_a_field_used_twice_has_one_value(files):
    files("a/a.txt", "a/b.txt")
    assert places("{system}/{system}.txt") == [("a", {})]


def test_patterns_without_a_system_are_named_by_their_paths(files):
    files("base/seed0.txt", "base/seed1.txt", "new/seed0.txt")
    assert [name for name, _ in places("base/seed{seed}.txt", "new/seed{seed}.txt")] == [
        "base",
        "base",
        "new",
    ]


def test_a_file_with_braces_in_its_name_is_that_file(files):
    files("{system}.txt", "other.txt")
    assert places("{system}.txt") == [("{system}", {})]


def test_the_truth_takes_the_values_as_they_are_spelled(files):
    files("fold01/pred.txt")
    (run,) = runs_of(["fold{seed}/pred.txt"], None, None)
    assert run.filled("gold/{seed}.txt") == "gold/01.txt"
    with pytest.raises(InputError, match=r"has the field \{dataset\}"):
        run.filled("gold/{dataset}.txt")


@pytest.mark.parametrize(
    ("pattern", "is_study"),
    [
        ("{system}/{seed}.txt", False),
        ("a/{seed}.txt", True),
        ("{system}/{step}.txt", True),
        ("{dataset}/1.txt", True),
    ],
)
def test_what_makes_a_study(files, pattern, is_study):
    files("a/1.txt", "a/2.txt", "b/1.txt")
    assert makes_study(runs_of([pattern], None, None)) == is_study


@pytest.mark.parametrize(
    ("pattern", "options", "words"),
    [
        ("c/{seed}.txt", {}, "No file matches c/{seed}.txt"),
        ("a/{seed}.txt", {}, "a/01.txt and a/1.txt have the same"),
        ("a/{lr}.txt", {}, "have the same system"),
        ("{system}/1.txt", {"names": ["x"]}, "--name cannot"),
        ("{seed}/1.txt", {"info": ["seed=1"]}, "both a field"),
        ("a/1.txt", {"info": ["lr"]}, "KEY=VALUE"),
    ],
)
def test_an_unclear_grid_is_refused(files, pattern, options, words):
    files("a/1.txt", "a/01.txt")
    with pytest.raises(InputError, match=words):
        places(pattern, **options)


def test_files_that_differ_by_a_seed_get_the_pattern_that_groups_them():
    runs = runs_of(["old/seed1.csv", "old/seed2.csv", "new/seed1.csv"], None, None)
    with pytest.warns(UserWarning, match="'old/seed{seed}.csv' 'new/seed{seed}.csv'"):
        suggest_seed_field(runs)
