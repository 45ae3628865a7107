"""What a score key means."""

from dataclasses import dataclass

from reporter._core.wording import decimal
from reporter._messages import Text, capitalized


@dataclass(frozen=True)
class Metric:
    word: Text  # its name inside a sentence. A str is a symbol, such as nDCG@10, or a user's own name
    meaning: Text  # one sentence
    formula: Text
    low: float = 0.0
    high: float = 1.0
    higher_is_better: bool | None = True  # None: neither direction is a gain
    in_points: bool = False  # its field writes it ×100
    biased: bool = False  # off on small samples, so its interval also spans the bootstrap's estimate of that

    @property
    def label(self) -> Text:
        """Its name as a heading, or at the start of a sentence."""
        return capitalized(self.word)

    @property
    def scale(self) -> int:
        return 100 if self.in_points else 1

    def show(self, value: float, *, signed: bool = False, extra_digits: int = 0) -> str:
        """A change (`signed`) gets the digits that it needs not to look like none."""
        scaled, digits = value * self.scale, (1 if self.in_points else 3) + extra_digits
        needed = range(digits, digits + 4 * signed)
        return decimal(scaled, next((each for each in needed if round(scaled, each)), digits), signed=signed)

    def show_size(self, change: float) -> str:
        return self.show(abs(change), signed=True).removeprefix("+")

    def gain(self, change: float) -> float:
        """A change of this score, with the sign that makes an improvement positive."""
        return -change if self.higher_is_better is False else change
