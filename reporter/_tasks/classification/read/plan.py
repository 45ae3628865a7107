"""The settings of classification together with the way in which its columns are read."""

from dataclasses import dataclass

from reporter._readers.log import Log
from reporter._tasks.classification.options import ClassificationOptions
from reporter._tasks.classification.read.columns import ClassificationProfile
from reporter._tasks.classification.read.layout import Layout, choose_layout
from reporter._tasks.classification.score.resolve import resolve
from reporter._tasks.classification.score.settings import ClassificationSettings


@dataclass(frozen=True)
class Plan:
    layout: Layout
    settings: ClassificationSettings
    true_is_one: bool  # whether "true" and 1 are one class


def make_plan(options: ClassificationOptions, profile: ClassificationProfile, log: Log) -> Plan:
    layout, seen = choose_layout(profile, options, log)
    settings, vocabulary, notes = resolve(seen, options)
    for note in notes:
        log.note(note)
    return Plan(layout, settings, vocabulary.true_is_one)
