"""What a study's gold must be, in plain Python that shares no code with the product.

Labels are {word: {attribute: value}}: a note has a few words that may be marked, and no two overlap.
"""

from copy import deepcopy
from dataclasses import dataclass, field

DISPUTE, NO_MENTION = "dispute", "no mention"


@dataclass
class Work:
    state: str = "open"
    labels: dict = field(default_factory=dict)
    started: bool = False
    once_done: bool = False
    comment: str = ""
    remarked: bool = False  # since the last decision
    sent_back_from: str = ""  # its state before a lead reopened it, until the rater touches it


@dataclass
class Decided:
    labels: dict
    how: str  # "decided", "excluded" or "imported"
    policy: str = ""
    saw: list = field(default_factory=list)


@dataclass
class Note:
    work: dict = field(default_factory=dict)  # by rater
    decided: Decided | None = None

    def judgments(self):
        done = [
            sorted((w, sorted(labels.items())) for w, labels in each.labels.items())
            for each in self.work.values()
            if each.once_done
        ]
        return sorted(done)

    def done(self):
        return [each.labels for each in self.work.values() if each.state == "done"]


def label_by_policy(values, attribute, policy):
    values = [value for value in values if value]
    if len(set(values)) <= 1:
        return values[0] if values else None
    if policy == "ambiguous" and attribute == "status":
        return "ambiguous"
    winners = {value for value in values if values.count(value) > len(values) / 2}
    return winners.pop() if policy == "majority" and winners else DISPUTE


def labels_by_policy(done, word, asked, policy):
    votes = [labels[word] for labels in done if word in labels]
    labels = {name: label_by_policy([vote.get(name) for vote in votes], name, policy) for name in asked}
    return {name: value for name, value in labels.items() if value}


def mention_by_policy(done, word, asked, policy):
    share = sum(word in labels for labels in done) / len(done)
    if share < 1 and (policy != "majority" or share == 0.5):
        return DISPUTE
    labels = labels_by_policy(done, word, asked, policy)
    return NO_MENTION if share < 0.5 else DISPUTE if DISPUTE in labels.values() else labels


@dataclass
class Model:
    asked: list
    policy: str = "adjudicated"
    notes: dict = field(default_factory=dict)

    def only_asked(self, labels):
        return {word: {name: each[name] for name in self.asked if name in each} for word, each in labels.items()}

    def relabelled(self, old, new):
        """Labels that are not asked for are neither changed nor lost."""
        kept = {word: {name: v for name, v in old.get(word, {}).items() if name not in self.asked} for word in new}
        return {word: kept[word] | labels for word, labels in self.only_asked(new).items()}

    def save(self, work, labels, state, comment=None):
        work.remarked |= bool(comment) or (state == "skipped" and work.state != "skipped")
        work.labels, work.state, work.comment = self.relabelled(work.labels, labels), state, comment or work.comment
        work.started, work.once_done, work.sent_back_from = True, work.once_done or state == "done", ""

    def decide(self, note, labels, how):
        labels = self.relabelled(note.decided.labels if note.decided else {}, labels)
        note.decided = Decided(labels, how, self.policy, note.judgments())
        for work in note.work.values():
            work.remarked = False

    def outcome(self, note):
        """Its state and its gold, or None if nobody has finished anything on it."""
        if note.decided:
            return self._decided(note, note.decided)
        states = {work.state for work in note.work.values()}
        if not any(work.once_done or work.state != "open" for work in note.work.values()):
            return None
        if states != {"done"}:
            return "waiting" if "open" in states else "skipped", {}
        done = note.done()
        gold = {word: mention_by_policy(done, word, self.asked, self.policy) for labels in done for word in labels}
        if DISPUTE in gold.values():
            return "disputed", {}
        return "gold", {word: labels for word, labels in gold.items() if labels != NO_MENTION}

    def _decided(self, note, decided):
        gold, done = self.only_asked(deepcopy(decided.labels)), note.done()
        if decided.how != "decided":
            return ("excluded", {}) if decided.how == "excluded" else ("gold", gold)
        stale = decided.saw != note.judgments()
        for word in {word for labels in done for word in labels}:
            if word in gold:
                gold[word] = labels_by_policy(done, word, self.asked, self.policy) | gold[word]
                stale |= DISPUTE in gold[word].values()
            then, now = (mention_by_policy(done, word, self.asked, each) for each in (decided.policy, self.policy))
            stale |= gold.get(word, NO_MENTION) == then != now
        works = note.work.values()
        skipped = any(work.state == "skipped" and work.remarked for work in works)
        if not (stale or skipped or any(work.state == "open" and work.once_done for work in works)):
            return "gold", gold
        return "waiting" if any(work.state == "open" for work in works) else "skipped" if skipped else "stale", {}

    def queued(self, note):
        state, _ = self.outcome(note) or ("waiting", {})
        all_unread = note.decided is None or note.decided.how == "imported"
        remarks = [
            work for work in note.work.values() if work.state == "skipped" or (work.state == "done" and work.comment)
        ]
        unread = any(all_unread or work.remarked for work in remarks)
        return state in ("disputed", "skipped", "stale") or (state != "waiting" and unread)

    def gold(self):
        outcomes = {name: self.outcome(note) for name, note in self.notes.items()}
        return {name: outcome[1] for name, outcome in outcomes.items() if outcome and outcome[0] == "gold"}
