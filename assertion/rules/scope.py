"""How far each cue reaches in its sentence."""

from assertion.rules.effects import LONGEST_WORD, Rule
from assertion.rules.grammar import Grammar
from assertion.rules.phrases import Phrases
from assertion.rules.scanner import Hit, Scanner

# A rule, where its cue starts and ends, and the far end of its scope.
Scope = tuple[Rule, int, int, int]

_WIDEST_PAIR = 250  # characters between the halves of a paired cue


class Scoper:
    def __init__(self, phrases: Phrases, grammar: Grammar) -> None:
        self._grammar = grammar
        # For each kind of cue, a scanner of only the phrases that stop it.
        self._stops = {bits: Scanner(phrases, phrases.stop_keys(bits)) for bits in phrases.cue_bits}

    def scopes(self, sentence: str, folded: bytes, hits: list[Hit], low: int, high: int, denies: bool) -> list[Scope]:
        """The scope of each cue, which runs to the first phrase that stops it, or else to `low` or `high`.

        A cue either has a short reach or gives way to the next cue for its attribute, so the time is linear.
        A cue for "present" only cancels others, so it is skipped unless the sentence `denies` or doubts.
        """
        found = []
        overruled: set[tuple[int, Rule]] = set()
        for index, (start, end, effect) in enumerate(hits):
            for rule in effect.rules:
                if (not denies and rule.value == "present") or (overruled and (start, rule) in overruled):
                    continue
                if rule.paired:
                    if (limit := self._other_half(sentence, folded, hits[index], rule, low, high)) < 0:
                        continue
                elif rule.direction == "forward":
                    limit = self._ahead(sentence, folded, hits, index, rule, high, overruled)
                elif rule.direction == "backward":
                    limit = self._behind(sentence, folded, hits, index, rule, low)
                else:
                    limit = end
                if not rule.needs_stop or low < limit < high:
                    found.append((rule, start, end, limit))
        return found

    def _other_half(self, sentence: str, folded: bytes, cue: Hit, rule: Rule, low: int, high: int) -> int:
        """Where the nearest stop of a paired cue's family lies, or -1 if its clause has none."""
        start, end, _ = cue
        forward = rule.direction == "forward"
        low, high = (end, min(high, end + _WIDEST_PAIR)) if forward else (max(low, start - _WIDEST_PAIR), start)
        stops = self._stops[rule.bits]
        candidates = stops.candidates(sentence, folded, low, high)
        for candidate in candidates if forward else reversed(candidates):
            if (hit := stops.hit(sentence, folded, low, candidate)) and hit[2].stops & rule.bits:
                limit, between = (hit[0], (end, hit[0])) if forward else (hit[1], (hit[1], start))
                return -1 if self._grammar.new_clause.search(sentence, *between) else limit
        return -1

    def _ahead(
        self,
        sentence: str,
        folded: bytes,
        hits: list[Hit],
        index: int,
        rule: Rule,
        limit: int,
        overruled: set[tuple[int, Rule]],
    ) -> int:
        """Where a forward scope ends. Weak cues that it passes over are added to `overruled`."""
        origin = hits[index][1]
        if rule.reach and (near := rule.reach.match(sentence, origin, limit)):
            limit = near.end()
        passed = None
        if index + 1 < len(hits):
            limit, passed = _next_cue(sentence, hits, index, rule, limit)
        bits, grammar = rule.bits, self._grammar
        stops = self._stops[bits]
        for candidate in stops.candidates(sentence, folded, origin, limit):
            if hit := stops.hit(sentence, folded, origin, candidate):
                start, _, effect = hit
                if effect.stops & bits or (effect.soft_stops & bits and not grammar.passes_stop.match(sentence, start)):
                    limit = _before_subject(grammar, sentence, origin, start) if effect.subject_stops & bits else start
                    break
        if rule.until_comma and (comma := sentence.find(",", origin, limit)) >= 0:
            # A weak cue such as "possible" often qualifies one item of an "and" list, so only "or" carries it on.
            goes_on = grammar.list_goes_on if rule.weak else grammar.passes_comma
            limit = limit if not rule.reach and goes_on.match(sentence, comma, limit) else comma
        if passed:
            overruled.update(weak for weak in passed if weak[0] < limit)
        return limit

    def _behind(self, sentence: str, folded: bytes, hits: list[Hit], index: int, rule: Rule, limit: int) -> int:
        """Where a backward scope starts."""
        origin = hits[index][0]
        if rule.reach:
            floor = max(limit, origin - (rule.gap + 2) * LONGEST_WORD)
            if near := rule.reach.match(sentence[floor:origin][::-1]):
                limit = origin - near.end()
        bits, grammar = rule.bits, self._grammar
        low = limit = _previous_cue(hits, index, bits, limit)
        stops = self._stops[bits]
        keeps_object = False
        for candidate in reversed(stops.candidates(sentence, folded, low, origin)):
            hit = stops.hit(sentence, folded, low, candidate)
            if not hit or not (hit[2].stops | hit[2].soft_stops) & bits:
                continue
            start, end, effect = hit
            if end < origin - 6 or sentence[end:origin].strip(" ,") not in ("", *grammar.ands):
                is_plain = effect.stops & bits or keeps_object
                limit = end if is_plain else _after_object(grammar, sentence, start, end, origin)
                if not keeps_object:
                    limit = max(limit, _after_clause(grammar, sentence, hit, bits, origin))
                break
            # A stop right before the cue is part of it, as in "Fever: none" and "had a rash, which has resolved".
            origin, keeps_object = min(start, origin), keeps_object or bool(effect.stops & bits)
        comma = sentence.rfind(",", limit, max(origin - 2, 0)) if rule.until_comma else -1
        if comma >= 0 and (rule.reach or not grammar.conjunction.search(sentence, comma, origin)):
            return comma + 1
        return limit


def _next_cue(sentence: str, hits: list[Hit], index: int, rule: Rule, limit: int) -> tuple[int, list[tuple[int, Rule]]]:
    """Where a later cue ends this one's scope, and the weak cues that are overridden before that."""
    passed = []
    checked = hits[index][1]
    # Weak cues are overridden up to a comma: in "no mass to suggest cancer", but not in "no mass, likely a cyst".
    commands = not rule.weak and not rule.reach
    for later in range(index + 1, len(hits)):
        start, _, effect = hits[later]
        if start >= limit:
            break
        for other in effect.rules:
            if commands and other.weak and other.attribute == rule.attribute:
                commands = sentence.find(",", checked, start) < 0
                checked = start
                if commands:
                    passed.append((start, other))
                    continue
            # An item's own cue for the same label doesn't end the list: "history of gout, s/p stroke, asthma".
            is_item = other.until_comma and not rule.until_comma and other.value == rule.value
            if other.takes_over & rule.bits and not is_item:
                return start, passed
    return limit, passed


def _previous_cue(hits: list[Hit], index: int, bits: int, limit: int) -> int:
    """Where the last earlier cue that looks back for the same attribute ends."""
    for earlier in range(index - 1, -1, -1):
        _, end, effect = hits[earlier]
        if end <= limit:
            break
        for other in effect.rules:
            if other.takes_over & bits:
                return end
    return limit


def _before_subject(grammar: Grammar, sentence: str, origin: int, verb: int) -> int:
    """Where a list ends and a new clause starts: at the comma in "no fever, cough is worse"."""
    cut = max(sentence.rfind(",", origin, verb), grammar.last_and(sentence, origin, verb))
    return verb if cut < 0 or grammar.list_goes_on.match(sentence, cut, verb) else cut


def _after_clause(grammar: Grammar, sentence: str, stop: Hit, bits: int, limit: int) -> int:
    """Where a second clause starts, whatever the first one's verb: at "the" in "she took it and the rash cleared".

    It is 0 unless the stop is the first clause's subject, or the verb after an opening "he" or "I".
    """
    start, end, effect = stop
    if not grammar.subject.search(sentence, 0 if start <= 3 and not effect.stops & bits else start, end + 1):
        return 0
    second = grammar.second_subject.search(sentence, max(end, sentence.rfind(",", end, limit)), limit)
    return second.end() if second else 0


def _after_object(grammar: Grammar, sentence: str, start: int, end: int, limit: int) -> int:
    """Where a new subject starts: at "rash" in "she was in pain, and a rash cleared" or "on it, rash cleared"."""
    if start <= 3:  # an opening phrase runs to the first comma
        return max(end, sentence.find(",", end, limit))
    comma_and = grammar.last_and(sentence, end, limit, after=",")
    for cut in (comma_and, grammar.first_and(sentence, end, limit)):
        if cut >= 0 and sentence.find(",", cut + 1, limit) < 0:
            return cut + 1
    return max(end, comma_and, sentence.find(",", end, limit))
