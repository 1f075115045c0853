"""Map a file's labels onto ours. A file's label is written NAME=VALUE, as in POLARITY=NEG or type=Medication."""

from collections import Counter
from collections.abc import Iterable

from assertion.errors import InputError
from assertion.formats.synonyms import LABELS, UNRELATED, fold
from assertion.records import ATTRIBUTES

ATTRIBUTE_OF = {value: attribute for attribute, values in ATTRIBUTES.items() for value in values}
IGNORE, SKIP = "ignore", "skip"
LABEL_TARGETS = {
    **{value: f"{attribute} is {value}" for value, attribute in ATTRIBUTE_OF.items()},
    IGNORE: "keep the mention, and drop this label",
    SKIP: "leave the mention out",
}
MOST_LABELS = 500  # past this many, the values are free text, and one question covers a whole name

Label = tuple[str, str]


class UnmappedLabelsError(InputError):
    """The file has labels that only the user can explain."""

    labels: tuple[str, ...] = ()


def parse_target(target: str) -> list[str]:
    """A target's parts: one of LABEL_TARGETS, or values of different attributes joined by "+"."""
    parts = [part.strip().lower() for part in target.split("+")]
    attributes = {ATTRIBUTE_OF.get(part) for part in parts}
    if parts not in ([IGNORE], [SKIP]) and (None in attributes or len(attributes) < len(parts)):
        raise InputError(f"a label can't map to “{target}”; choose from {', '.join(LABEL_TARGETS)}")
    return parts


def _key(name: str, value: str) -> Label:
    # Values keep their punctuation, since "-1" is not "1".
    return fold(name), value.strip().casefold()


class LabelMap:
    """The user's choices first, then the synonyms. It keeps count of every label that it meets."""

    def __init__(self, chosen: dict[str, str]) -> None:
        self.chosen: dict[Label, str] = {}
        for label, target in chosen.items():
            name, equals, value = label.partition("=")
            self.chosen[_key(name, value) if equals else _key("*", name)] = target
        self.use_synonyms = True
        self.counts: Counter[str] = Counter()
        self.targets: dict[str, str | None] = {}
        self.unmapped: dict[str, tuple[str | None, int | None]] = {}  # with where each was first met
        self._known: dict[Label, tuple[str, list[str] | None]] = {}
        # "POLARITY=" says what a mention with no POLARITY is.
        self._when_missing = [label[:-1] for label in chosen if label.endswith("=")]

    def resolve(self, labels: Iterable[Label], file: str | None, line: int | None) -> dict[str, str] | None:
        """Our attributes for a mention that has these labels, or None if it is to be left out."""
        labels = [(name, value) for name, value in labels if value]
        if self._when_missing:
            given = {fold(name) for name, _ in labels}
            labels += [(name, "") for name in self._when_missing if fold(name) not in given]
        found = [self._known.get(label) or self._look_up(label) for label in labels]
        if skipped := next((shown for shown, parts in found if parts == [SKIP]), None):
            self._record(skipped, [SKIP])
            return None
        attributes: dict[str, str] = {}
        for shown, parts in found:
            self._record(shown, parts)
            if parts is None:
                self.unmapped.setdefault(shown, (file, line))
            for value in parts or ():
                if value != IGNORE and not _settle(attributes, value):
                    clash = f"{attributes[ATTRIBUTE_OF[value]]} and {value}"
                    raise InputError(f"a mention is both {clash}; map “{shown}” to ignore, or mend it", file, line)
        return attributes

    def _record(self, shown: str, parts: list[str] | None) -> None:
        if shown not in self.targets:
            self.targets[shown] = "+".join(parts) if parts else None
        self.counts[shown] += 1

    def _look_up(self, label: Label) -> tuple[str, list[str] | None]:
        name, value = key = _key(*label)
        patterns = key, ("*", value), (name, "*"), ("*", "*")
        exact, by_value, by_name, by_default = (self.chosen.get(pattern) for pattern in patterns)
        # A wildcard answers only what would otherwise be asked.
        target = exact or by_value or self._synonym(name, value) or by_name or by_default
        crowded = len(self._known) >= MOST_LABELS and target in (None, IGNORE)
        shown = f"{label[0]}={'*' if crowded or (name in UNRELATED and not exact) else label[1].strip()}"
        found = shown, parse_target(target) if target else None
        if len(self._known) < 20 * MOST_LABELS:
            self._known[label] = found
        return found

    def _synonym(self, name: str, value: str) -> str | None:
        if not self.use_synonyms:
            return value if value in ATTRIBUTES.get(name, ()) else None
        if name in UNRELATED:
            return IGNORE
        return LABELS.get(name, {}).get(fold(value) if value[:1].isalpha() else value)

    def missing(self, mentions: int) -> dict[str, int]:
        """How many mentions lack each of the file's attributes. Many schemes mark only the exceptions."""
        totals: Counter[str] = Counter()
        for label, target in self.targets.items():
            if target != SKIP:
                totals[label.partition("=")[0]] += self.counts[label]
        names = {label.partition("=")[0] for label, target in self.targets.items() if target in ATTRIBUTE_OF}
        lacking = {name: mentions - totals[name] for name in sorted(names)}
        return {name: count for name, count in lacking.items() if count > 0 and self.use_synonyms}

    def question(self) -> UnmappedLabelsError:
        labels = list(self.unmapped)
        listed = ", ".join(f"“{label[:60]}”" for label in labels[:20]) + (" and more" if labels[20:] else "")
        error = UnmappedLabelsError(
            f"unknown label{'s' * (len(labels) > 1)} {listed}. Say what each means, as in "
            f"--map '{labels[0][:60]}:TARGET', where TARGET is one of {', '.join(LABEL_TARGETS)}",
            *self.unmapped[labels[0]],
        )
        error.labels = tuple(labels)
        return error


def _settle(attributes: dict[str, str], value: str) -> bool:
    """Set a value, unless it clashes. The plain value yields: not negated but uncertain is ambiguous."""
    attribute = ATTRIBUTE_OF[value]
    plain = ATTRIBUTES[attribute][0]
    if attributes.get(attribute, plain) == plain:
        attributes[attribute] = value
    return value in (plain, attributes[attribute])
