"""Designs to start a study from."""

from copy import deepcopy
from typing import Any, NamedTuple

from annotator.studies.models import Study
from assertion import InputError


class Preset(NamedTuple):
    title: str
    summary: str
    design: dict[str, Any]  # fields of `Study`
    sample: tuple[int, ...] = ()  # the paper's sample: one size, or one for each stratum


GENERAL, NEGEX, TEMPORAL = "general", "negex-2001", "temporal-2012"

PRESETS = {
    GENERAL: Preset(
        "General",
        "Whole notes, with status, temporality and experiencer. Raters check the engine's suggestions on most notes "
        "and rate a fifth unaided. An adjudicator settles disagreements.",
        {},
    ),
    NEGEX: Preset(
        "Negation, as in the 2001 NegEx paper",
        "Sentences with their findings already marked, rated present, absent or ambiguous with no suggestions. "
        "500 sentences with a negation phrase and 500 without, for three raters in a chain. "
        "A disagreement becomes ambiguous.",
        {
            "unit": Study.Unit.SENTENCE,
            "mentions": Study.Mentions.FIXED,
            "attributes": ["status"],
            "gold_policy": Study.GoldPolicy.AMBIGUOUS,
            "unaided_share": 1.0,
            "merge_repeated_terms": True,
            "scheme": Study.Scheme.CHAIN,
        },
        (500, 500),
    ),
    TEMPORAL: Preset(
        "History and experiencer, as in the 2012 paper",
        "Two raters each read 120 whole reports with no suggestions, mark every condition, and say whether it is "
        "historical and whether it is the patient's.",
        {
            "mentions": Study.Mentions.OPEN,
            "attributes": ["temporality", "experiencer"],
            "unaided_share": 1.0,
            "scheme": Study.Scheme.EACH,
        },
        (120,),
    ),
}


def preset_of(study: Study) -> Preset:
    return PRESETS.get(study.preset, PRESETS[GENERAL])


def preset_design(name: str) -> dict[str, Any]:
    """The named preset as fields of `Study`, with the default for each field that only another preset sets."""
    if name not in PRESETS:
        raise InputError(f"There is no preset named {name!r}. The presets: {', '.join(PRESETS)}.")
    blank = Study()
    defaults = {field: getattr(blank, field) for preset in PRESETS.values() for field in preset.design}
    return defaults | deepcopy(PRESETS[name].design) | {"preset": name}
