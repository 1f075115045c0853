"""Map a file's labels onto ours. A file's label is written NAME=VALUE, as in POLARITY=NEG or type=Medication."""

from collections import Counter
from collections.abc import Iterable

from assertion.errors import InputError
from assertion.formats.common.synonyms import LABELS, UNRELATED, fold
from assertion.schema import STANDARD, Schema

IGNORE, SKIP = "ignore", "skip"
MOST_LABELS = 500  # past this many, the values are free text, and one question covers a whole name

Label = tuple[str, str]


class UnmappedLabelsError(InputError):
    """The file has labels that only the user can explain."""

    labels: tuple[str, ...] = ()


def _targets(schema: Schema) -> dict[str, Label]:
    """The schema's labels. Each is called by its value alone, or ATTRIBUTE=VALUE if that word is taken."""
    targets: dict[str, Label] = {}
    for name, value in ((name, value) for name, values in schema.values.items() for value in values):
        targets[f"{name}={value}" if value in (*targets, IGNORE, SKIP) else value] = name, value
    return targets


def label_targets(schema: Schema = STANDARD) -> dict[str, str]:
    """What a file's label can map to, each with its meaning."""
    values = {target: f"{name} is {value}" for target, (name, value) in _targets(schema).items()}
    return values | {IGNORE: "keep the mention, and drop this label", SKIP: "leave the mention out"}


LABEL_TARGETS = label_targets()


def parse_target(target: str, schema: Schema) -> dict[str, str]:
    """The labels that a target gives: none for ignore and skip, else values of different attributes joined by "+"."""
    known = {word.lower(): label for key, label in _targets(schema).items() for word in (key, "=".join(label))}
    whole = target.strip().lower()
    parts = [] if whole in (IGNORE, SKIP) else [whole] if whole in known else whole.split("+")
    labels = dict(known[part.strip()] for part in parts if part.strip() in known)
    if len(labels) < len(parts):
        raise InputError(f"a label can't map to “{target}”; choose from {', '.join(label_targets(schema))}")
    return labels


def _key(name: str, value: str) -> Label:
    # Values keep their punctuation, since "-1" is not "1".
    return fold(name), value.strip().casefold()


class LabelMap:
    """The user's choices first, then the synonyms. It keeps count of every label that it meets."""

    def __init__(self, chosen: dict[str, str], schema: Schema) -> None:
        self.schema, self.defaults = schema, schema.defaults
        self.own = {_key(*label): target for target, label in _targets(schema).items()}
        self.chosen: dict[Label, str] = {}
        for label, target in chosen.items():
            name, equals, value = label.partition("=")
            self.chosen[_key(name, value) if equals else _key("*", name)] = target.strip().lower()
        self.use_synonyms = True
        self.counts: Counter[str] = Counter()
        self.targets: dict[str, str | None] = {}
        self.unmapped: dict[str, tuple[str | None, int | None]] = {}  # with where each was first met
        self._known: dict[Label, tuple[str, str | None, dict[str, str]]] = {}  # as shown, target, our labels
        # "POLARITY=" says what a mention with no POLARITY is.
        self._when_missing = [label[:-1] for label in chosen if label.endswith("=")]

    def resolve(self, labels: Iterable[Label], file: str | None, line: int | None) -> dict[str, str] | None:
        """Our attributes for a mention that has these labels, or None if it is to be left out."""
        labels = [(name, value) for name, value in labels if value]
        if self._when_missing:
            named = {fold(name) for name, _ in labels}
            labels += [(name, "") for name in self._when_missing if fold(name) not in named]
        found = [self._known.get(label) or self._look_up(label) for label in labels]
        skipped = [each for each in found if each[1] == SKIP][:1]
        attributes: dict[str, str] = {}
        for shown, target, given in skipped or found:
            self.targets[shown] = target
            self.counts[shown] += 1
            if target is None:
                self.unmapped.setdefault(shown, (file, line))
            for name, value in given.items():
                # The default yields: not negated but uncertain is ambiguous.
                if attributes.setdefault(name, value) == self.defaults.get(name):
                    attributes[name] = value
                elif value not in (attributes[name], self.defaults.get(name)):
                    clash = f"{attributes[name]} and {value}"
                    raise InputError(f"a mention is both {clash}; map “{shown}” to ignore, or mend it", file, line)
        return None if skipped else attributes

    def _look_up(self, label: Label) -> tuple[str, str | None, dict[str, str]]:
        name, value = key = _key(*label)
        patterns = key, ("*", value), (name, "*"), ("*", "*")
        exact, by_value, by_name, by_default = (self.chosen.get(pattern) for pattern in patterns)
        # A wildcard answers only what would otherwise be asked.
        target = exact or by_value or self.own.get(key) or self._synonym(name, value) or by_name or by_default
        crowded = len(self._known) >= MOST_LABELS and target in (None, IGNORE)
        unrelated = name in UNRELATED and target == IGNORE and not exact
        shown = f"{label[0]}={'*' if crowded or unrelated else label[1].strip()}"
        found = shown, target, parse_target(target, self.schema) if target else {}
        if len(self._known) < 20 * MOST_LABELS:
            self._known[label] = found
        return found

    def _synonym(self, name: str, value: str) -> str | None:
        if not self.use_synonyms:
            return None
        if name in UNRELATED and name not in map(fold, self.schema.names):
            return IGNORE
        word = LABELS.get(name, {}).get(fold(value) if value[:1].isalpha() else value, "")
        return self.own.get(_targets(STANDARD)[word], IGNORE) if word not in ("", IGNORE, SKIP) else word or None

    def missing(self, mentions: int) -> dict[str, int]:
        """How many mentions lack each of the file's attributes. Many schemes mark only the exceptions."""
        totals: Counter[str] = Counter()
        for label, target in self.targets.items():
            if target != SKIP:
                totals[label.partition("=")[0]] += self.counts[label]
        names = {label.partition("=")[0] for label, target in self.targets.items() if target in self.own.values()}
        lacking = {name: mentions - totals[name] for name in sorted(names)}
        return {name: count for name, count in lacking.items() if count > 0 and self.use_synonyms}

    def question(self) -> UnmappedLabelsError:
        labels = list(self.unmapped)
        listed = ", ".join(f"“{label[:60]}”" for label in labels[:20]) + (" and more" if labels[20:] else "")
        error = UnmappedLabelsError(
            f"unknown label{'s' * (len(labels) > 1)} {listed}. Say what each means, as in "
            f"--map '{labels[0][:60]}:TARGET', where TARGET is one of {', '.join(label_targets(self.schema))}",
            *self.unmapped[labels[0]],
        )
        error.labels = tuple(labels)
        return error
