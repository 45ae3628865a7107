"""Fractional numbers inside messages and cells."""

import math
from dataclasses import dataclass

from reporter._messages.message import msg
from reporter._messages.phrase import Phrase, Piece

UNDEFINED = msg("n/a")


@dataclass(frozen=True)
class Decimal(Phrase):
    value: float
    digits: int
    signed: bool

    def pieces(self) -> list[Piece]:
        size = abs(self.value)
        text = f"{size:,.{self.digits}f}" if size < 1e9 else f"{size:.3g}"
        sign = "" if not text.strip("0.") else "−" if self.value < 0 else "+" if self.signed else ""
        return [Piece(sign + text)]


@dataclass(frozen=True)
class Percent(Phrase):
    share: float

    def pieces(self) -> list[Piece]:
        share = self.share
        if 0 < share < 0.0005:
            return [Piece("<0.1%")]
        if 0.9995 <= share < 1:
            return [Piece(">99.9%")]
        return [Piece(f"{share:.1%}" if 0 < share < 0.0995 or 0.99 < share < 1 else f"{share:.0%}")]


@dataclass(frozen=True)
class Formatted(Phrase):
    value: float
    spec: str

    def pieces(self) -> list[Piece]:
        return [Piece(format(self.value, self.spec))]


def decimal(value: float, digits: int = 3, *, signed: bool = False) -> Phrase:
    return UNDEFINED if math.isnan(value) else Decimal(float(value), digits, signed)


def percent(share: float) -> Phrase:
    """A share that is never rounded from some to none, or from most to all."""
    return UNDEFINED if math.isnan(share) else Percent(float(share))


def formatted(value: float, spec: str = "g") -> Phrase:
    """A number by one of Python's format specifications, for users' values of any size."""
    return Formatted(float(value), spec)
