"""Map a file's labels onto ours. A file's label is written NAME=VALUE, as in POLARITY=NEG or type=Medication."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping

from assertion.errors import InputError
from assertion.formats.common.summary import Summary
from assertion.formats.common.synonyms import FLAGS, LABELS, UNRELATED, fold
from assertion.schema import STANDARD, TYPE, Schema

IGNORE, SKIP = "ignore", "skip"
MOST_LABELS = 500  # with more labels than this, they are probably free text, so the user is asked once for each name

Label = tuple[str, str]


class UnmappedLabelsError(InputError):
    """The file has labels that only the user can explain."""

    labels: tuple[str, ...] = ()


def _targets(schema: Schema) -> dict[str, Label]:
    """The schema's labels by the name that users give: the value alone, or ATTRIBUTE=VALUE if that is ambiguous."""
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


def not_in_schema(name: str) -> str:
    return f"Labels under “{name[:60]}”, left out since the schema has no such attribute"


def _key(name: str, value: str) -> Label:
    # Values keep their punctuation, since "-1" is not "1".
    return fold(name), value.strip().casefold()


class LabelMap:
    """Translates a file's labels into the schema's, by the user's choices and then by synonyms, and counts them."""

    def __init__(self, chosen: dict[str, str], schema: Schema, summary: Summary) -> None:
        self.schema, self.defaults, self.summary = schema, schema.defaults, summary
        self.own = {_key(*label): target for target, label in _targets(schema).items()}
        self.chosen: dict[Label, str] = {}
        for label, target in chosen.items():
            name, equals, value = label.partition("=")
            self.chosen[_key(name, value) if equals else _key("*", name)] = target.strip().lower()
        self.use_synonyms = True
        self.conventions: dict[Label, str] = {}  # a format's own words, with their standard values joined by "+"
        self.counts: Counter[str] = Counter()
        self.targets: dict[str, str | None] = {}
        self.unmapped: dict[str, tuple[str | None, int | None]] = {}  # with where each was first met
        # A cache of each label's name, target and our labels.
        self._known: dict[Label, tuple[str, str | None, dict[str, str]]] = {}
        # "POLARITY=" says what a mention with no POLARITY is.
        self._when_missing = {fold(label[:-1]): label[:-1] for label in chosen if label.endswith("=")}
        self._flags: dict[str, str] = {}  # by flag, the target for a mention that lacks it
        # By flag, the types of span that can have it; empty for all.
        self._flagged_types: dict[str, Collection[str]] = {}

    @property
    def met(self) -> list[Label]:
        """The file's labels that have been read so far."""
        return list(self._known)

    def learn_flags(self, labels: Iterable[Label], declared: Mapping[str, Collection[str]] | None = None) -> None:
        """Given all of a file's labels, find its flags: attributes, such as "Negated", that are set only on exceptions.

        A mention without the flag gets the default value. If the file also has an explicit "no", such a mention stays
        unlabelled. `declared` lists the attributes whose values are all known, each with the types of span that can
        have it.
        """
        self._flagged_types |= {fold(name): types for name, types in (declared or {}).items()}
        by_name: dict[str, list[Label]] = {}
        for label in sorted(set(labels)):
            if label[1] and fold(label[0]) not in map(fold, self.schema.names):
                by_name.setdefault(fold(label[0]), []).append(label)
        for key, met in by_name.items():
            if key not in (*FLAGS, *self._flagged_types) and any(value.casefold() != "true" for _, value in met):
                continue
            given = [parse_target(self._target(_key(*label)) or IGNORE, self.schema) for label in met]
            marks = [(name, value) for each in given for name, value in each.items()]
            if all(given) and all(self.defaults.get(name, value) != value for name, value in marks):
                defaults = (self.own[_key(name, self.defaults[name])] for name in dict(marks))
                self._flags[key] = "+".join(defaults)
                self._when_missing.setdefault(key, met[0][0])

    def _absences(self, labels: list[Label]) -> list[Label]:
        named = {fold(name) for name, _ in labels}
        kind = next((value for name, value in labels if name == TYPE), "")
        return [
            (name, "")
            for key, name in self._when_missing.items()
            if key not in named and kind in (self._flagged_types.get(key) or [kind])
        ]

    def resolve(self, labels: Iterable[Label], file: str | None, line: int | None) -> dict[str, str] | None:
        """Our attributes for a mention that has these labels, or None if it is to be left out."""
        labels = [(name, value) for name, value in labels if value]
        if self._when_missing:
            labels += self._absences(labels)
        found = [self._known.get(label) or self._look_up(label) for label in labels]
        skipped = [each for each in found if each[1] == SKIP][:1]
        attributes: dict[str, str] = {}
        for shown, target, given in skipped or found:
            self.targets[shown] = target
            self.counts[shown] += 1
            if target is None:
                self.unmapped.setdefault(shown, (file, line))
            for name, value in given.items():
                # Any other value wins over the default: "not negated" with "uncertain" gives ambiguous.
                if attributes.setdefault(name, value) == self.defaults.get(name):
                    attributes[name] = value
                elif (name, {value, attributes[name]}) == ("status", {"absent", "ambiguous"}):
                    attributes[name] = "ambiguous"
                    self.summary.count("Mentions that are both negated and uncertain, taken as ambiguous")
                elif value not in (attributes[name], self.defaults.get(name)):
                    clash = f"{attributes[name]} and {value}"
                    raise InputError(f"a mention is both {clash}; map “{shown}” to ignore, or mend it", file, line)
        return None if skipped else attributes

    def answers(self, given: Iterable[Label]) -> dict[str, str]:
        """A note's answers, spelled as the schema spells them."""
        answers: dict[str, str] = {}
        for name, value in given:
            if not value.strip():
                continue
            question = next((q for q in self.schema.questions if fold(name) in (fold(q.name), fold(q.text))), None)
            if question is None:
                self.summary.count(f"Answers to “{name[:60]}”, left out since the schema has no such question")
                continue
            spellings = {each.casefold(): each for each in question.values}
            answer = value if value in question.values else spellings.get(value.strip().casefold(), value[:60])
            self.schema.check_answers({question.name: answer})
            if answers.setdefault(question.name, answer) != answer:
                raise InputError(f"{question.name} is answered both {answers[question.name]} and {answer}")
        return answers

    def _target(self, key: Label) -> str | None:
        name, value = key
        patterns = key, ("*", value), (name, "*"), ("*", "*")
        exact, by_value, by_name, by_default = (self.chosen.get(pattern) for pattern in patterns)
        if not value:
            return exact or self._flags.get(name)
        # A wildcard applies only to labels that the user would otherwise be asked about.
        return exact or by_value or self.own.get(key) or self._synonym(name, value) or by_name or by_default

    def _look_up(self, label: Label) -> tuple[str, str | None, dict[str, str]]:
        key = _key(*label)
        target = self._target(key)
        crowded = len(self._known) >= MOST_LABELS and target in (None, IGNORE)
        unrelated = key[0] in UNRELATED and target == IGNORE and key not in self.chosen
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
        words = self.conventions.get((name, value))
        words = words or LABELS.get(name, {}).get(fold(value) if value[:1].isalpha() else value)
        if words is None or words in (IGNORE, SKIP):
            return words
        targets = (self.own.get(_targets(STANDARD)[word]) for word in words.split("+"))
        return "+".join(filter(None, targets)) or IGNORE

    def summarise(self) -> None:
        """Count, once the file has been read, the labels that were filled in, left out and missing."""
        for label, target in self.targets.items():
            name, _, value = label.partition("=")
            if not value and target not in (None, IGNORE, SKIP):
                self.summary.count(f"Mentions with no {name}, taken as {target}", self.counts[label])
            elif value and target == IGNORE and fold(name) not in LABELS:
                self.summary.count(not_in_schema(name), self.counts[label])
        for name, count in self.missing(self.summary.mentions).items():
            if name not in self.schema.names:
                self.summary.count(f"Mentions with no {name}, which is left unlabelled unless you map “{name}=”", count)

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
