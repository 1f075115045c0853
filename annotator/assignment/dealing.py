"""Who is to rate each item, and which items go unaided. No database here."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations, pairwise
from operator import attrgetter
from typing import Any

Raters = tuple[int, ...]


def draw(seed: int, purpose: str, document: str, start: int) -> int:
    """An item's own random number, below 2**31. It is the same in any database, and whatever other notes arrive."""
    digest = hashlib.blake2b(f"{seed}:{purpose}:{start}:{document}".encode(), digest_size=4).digest()
    return int.from_bytes(digest) >> 1


@dataclass(slots=True)
class Slot:
    """An item with the raters that it `had`, and the `raters` that it is to have."""

    item: int
    document: str
    start: int
    stratum: int  # 0 for none
    split: str
    pilot: bool
    was_unaided: bool
    frozen: bool  # it has been on a rater's screen, so it stays aided or unaided
    lot: int  # its random number, which breaks ties
    had: Raters = ()
    fixed: Raters = ()  # those whose tasks can't be moved
    barred: Raters = ()  # those who were given it as a qualification, and so are shown its gold
    in_hand: bool = False  # a task that can't be moved is unfinished
    raters: Raters = ()
    wanted: int = 0
    unaided: bool = False
    group: str = ""

    @property
    def changed(self) -> bool:
        return self.unaided != self.was_unaided or set(self.raters) != set(self.had)


def quotas(slots: Iterable[Slot], cell: Callable[[Slot], Any], share: float) -> Iterator[tuple[list[Slot], int]]:
    """Each cell's slots and how many of them to choose. Rounding carries over, so that the total is the right share."""
    cells: dict[Any, list[Slot]] = defaultdict(list)
    for slot in slots:
        cells[cell(slot)].append(slot)
    seen = given = 0
    for name in sorted(cells):
        seen += len(cells[name])
        quota = int(seen * share + 0.5) - given
        given += quota
        yield cells[name], quota


def choose_overlap(slots: Sequence[Slot], team: Sequence[int], share: float) -> None:
    """Set `wanted` to two raters for this share of each stratum, and to one for the rest."""

    def claim(slot: Slot) -> tuple[bool, bool, bool, int]:
        # Prefer items that have two raters already. Avoid finished ones, since a second rater would reopen their gold.
        return len(slot.fixed) < 2, len(slot.had) < 2, len(slot.had) < 2 and bool(slot.fixed), slot.lot

    for cell, quota in quotas(slots, attrgetter("stratum"), share):
        for slot in cell:
            slot.wanted = 1
        possible = [slot for slot in cell if len(set(team).difference(slot.barred).union(slot.fixed)) > 1]
        for slot in sorted(possible, key=claim)[:quota]:
            slot.wanted = 2


class Dealer:
    """Gives items the raters that they lack, evening out the raters' loads and the items that each pair shares."""

    def __init__(self, team: Sequence[int], slots: Iterable[Slot], *, chain: bool = False) -> None:
        self.team, self.chain = team, chain
        self.slots = sorted(slots, key=lambda slot: (-slot.wanted, slot.lot))
        self.load: Counter[int] = Counter()
        self.shared: dict[int, Counter[Hashable]] = defaultdict(Counter)
        for slot in self.slots:
            if len(slot.raters) > slot.wanted:
                spare = [rater for rater in slot.raters if rater not in slot.fixed]
                slot.raters = (*slot.fixed, *spare[: max(slot.wanted - len(slot.fixed), 0)])
            self.load.update(slot.raters)
            for one, other in combinations(slot.raters, 2):
                self.shared[one][other] += 1
                self.shared[other][one] += 1

    def fill(self) -> None:
        # Items that already have a rater leave less choice, so they go first. The others then even out the loads.
        for slot in sorted(self.slots, key=lambda slot: (-slot.wanted, not slot.raters)):
            if self.chain and slot.wanted == 2 and len(slot.raters) < 2:
                self._add_link(slot)
            while len(slot.raters) < slot.wanted and (rater := self._next_rater(slot)) is not None:
                self._add(slot, rater)

    def level(self) -> None:
        """Move tasks to the least loaded rater, from anyone with two more. Items with one rater go first."""
        load, moved = self.load, True
        while moved:
            moved = False
            for slot in reversed(self.slots):
                if max(load[rater] for rater in self.team) - min(load[rater] for rater in self.team) < 2:
                    return
                givers = [rater for rater in slot.raters if rater not in slot.fixed]
                takers = self._free(slot)
                if not givers or not takers or (self.chain and len(slot.raters) > 1):
                    continue
                giver, taker = max(givers, key=load.__getitem__), min(takers, key=load.__getitem__)
                if load[giver] - load[taker] > 1:
                    slot.raters = tuple(taker if rater == giver else rater for rater in slot.raters)
                    load[giver] -= 1
                    load[taker] += 1
                    moved = True

    def _free(self, slot: Slot) -> list[int]:
        return [rater for rater in self.team if rater not in slot.raters and rater not in slot.barred]

    def _next_rater(self, slot: Slot) -> int | None:
        return min(
            self._free(slot),
            key=lambda rater: (sum(self.shared[other][rater] for other in slot.raters), self.load[rater]),
            default=None,
        )

    def _add_link(self, slot: Slot) -> None:
        links = [link for link in pairwise(self.team) if all(rater in link for rater in slot.raters)]
        links = [link for link in links if not any(rater in slot.barred for rater in link)]
        for rater in min(links, key=lambda link: self.shared[link[0]][link[1]], default=()):
            if rater not in slot.raters:
                self._add(slot, rater)

    def _add(self, slot: Slot, rater: int) -> None:
        for other in slot.raters:
            self.shared[rater][other] += 1
            self.shared[other][rater] += 1
        self.load[rater] += 1
        slot.raters += (rater,)


def choose_unaided(slots: Iterable[Slot], share: float, seed: int) -> None:
    """Make this share unaided in each cell of overlap, stratum and split, changing as few items as that takes."""
    # An item that holds only imported work was not rated here, so it is neither aided nor unaided.
    ours = [slot for slot in slots if slot.frozen or slot.in_hand or len(slot.raters) > len(slot.fixed)]
    for cell, quota in quotas(ours, lambda slot: (slot.pilot, len(slot.raters), slot.stratum, slot.split), share):
        short = quota - sum(slot.unaided for slot in cell)
        if not short:
            continue
        free = [slot for slot in cell if not slot.frozen and slot.unaided == (short < 0)]
        # Taking evenly spaced items in this order gives each rater and pair a fair part. New items are taken first,
        # since the others have already had their chance of being unaided.
        free.sort(key=lambda slot: (sorted(slot.raters), draw(seed, "unaided", slot.document, slot.start)))
        new = [slot for slot in free if not slot.had]
        free = new if len(new) >= abs(short) else free
        count = min(abs(short), len(free))
        for step in range(count):
            free[(2 * step + 1) * len(free) // (2 * count)].unaided = short > 0
