"""What an import or export did."""

from collections import Counter
from dataclasses import dataclass, field


@dataclass
class Summary:
    """Filled in while documents stream, so it also serves to show progress."""

    format: str | None = None
    documents: int = 0
    mentions: int = 0
    progress: float = 0.0  # the share of the input that has been read
    counts: Counter[str] = field(default_factory=Counter)

    def count(self, what: str, number: int = 1) -> None:
        """Record things that were changed or left out. `what` describes them in the plural."""
        if number:
            self.counts[what] += number

    @property
    def notes(self) -> list[str]:
        """What was changed or left out, in sentences fit to show to the user."""
        return [f"{what}: {number:,}." for what, number in self.counts.items()]
