"""What became of a question, from best to worst."""

from enum import IntEnum


class Outcome(IntEnum):
    EXACT = 0
    RIGHTLY_ABSTAINED = 1
    TOO_LONG = 2
    TOO_SHORT = 3
    OVERLAPPING = 4
    NO_OVERLAP = 5
    WRONGLY_ABSTAINED = 6
    WRONGLY_ANSWERED = 7
    MISSING = 8
    UNPARSED = 9
