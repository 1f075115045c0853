"""A statistic with its sample size and 95% interval, or the reason why there is none."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Self

from assertion.stats.arrays import Floats, Ints


@dataclass(frozen=True, slots=True)
class Estimate:
    """`n` counts the mentions that the value rests on. Whatever is None is explained by `reason`."""

    value: float | None
    low: float | None
    high: float | None
    n: int
    reason: str | None = None
    # Gives each cluster's influence on the value. `difference` needs it to find how two estimates are correlated.
    influence: Callable[[], tuple[Ints, Floats]] | None = field(default=None, compare=False, repr=False)

    @classmethod
    def undefined(cls, reason: str, n: int = 0) -> Self:
        return cls(None, None, None, n, reason)

    @property
    def sign(self) -> int:
        """1 if the whole interval is above zero, -1 if it is below, and otherwise 0."""
        if self.low is None or self.high is None:
            return 0
        return (self.low > 0) - (self.high < 0)

    def to_json(self) -> dict[str, Any]:
        data = {"value": self.value, "low": self.low, "high": self.high, "n": self.n}
        return {**data, "reason": self.reason} if self.reason else data

    def __reduce__(self) -> tuple[type["Estimate"], tuple[Any, ...]]:
        """A pickle or copy holds the numbers alone, not the arrays behind `influence`."""
        return Estimate, (self.value, self.low, self.high, self.n, self.reason)

    def __str__(self) -> str:
        if self.value is None:
            return "undefined"
        return f"{self.value:.3f}" if self.low is None else f"{self.value:.3f} ({self.low:.3f} to {self.high:.3f})"
