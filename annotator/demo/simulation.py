"""Simulated raters, who know the right answers and sometimes miss them."""

from dataclasses import replace
from random import Random

from annotator.corpus.spans import bare
from annotator.rating.reading import OwnTask
from assertion import STANDARD, Mention

SLIP = {"status": 0.035, "temporality": 0.03, "experiencer": 0.004}  # the chance of a wrong label
FOLLOWS_SUGGESTION = 0.4  # the chance of accepting a suggestion that is wrong
MISSES = 0.012
SECONDS_A_MENTION = {True: 2.5, False: 5.5}  # by whether there are suggestions


def simulate(task: OwnTask, truth: list[Mention], random: Random) -> tuple[list[Mention], float]:
    """A rater's answer to a task, and the seconds that it took them."""
    answer = []
    for right in truth:
        suggested = task.suggested.get(right.span)
        if random.random() < MISSES:
            continue
        if suggested and random.random() < FOLLOWS_SUGGESTION:
            answer.append(bare(suggested, STANDARD.names))
            continue
        mention = replace(right)
        for name, values in STANDARD.values.items():
            if random.random() < SLIP[name]:
                mention.set(name, random.choice([value for value in values if value != right.get(name)]))
        answer.append(mention)
    return answer, len(answer) * SECONDS_A_MENTION[task.aided] * random.uniform(0.7, 1.4)
