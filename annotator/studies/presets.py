"""Designs to start a study from."""

from copy import deepcopy
from typing import Any, NamedTuple

from annotator.studies.models import Study, standard_exclusions
from annotator.studies.schemas import own_parts, parts_of, schema_of
from assertion import STANDARD, InputError, Schema
from assertion.schema import I2B2_ASSERTION, Question


class Preset(NamedTuple):
    title: str
    summary: str
    design: dict[str, Any]  # fields of `Study`
    sample: tuple[int, ...] = ()  # the paper's sample: one size, or one for each stratum


GENERAL, I2B2, CHART_REVIEW, NEGEX, TEMPORAL = "general", "i2b2-2010", "chart-review", "negex-2001", "temporal-2012"
FIRST_QUESTION = Question(
    "condition", "Does this note show that the patient has the condition under study?", ("yes", "no", "unclear")
)

PRESETS = {
    GENERAL: Preset(
        "General",
        "Whole notes, with status, temporality and experiencer. Raters check the engine's suggestions on most notes "
        "and rate a fifth unaided. An adjudicator settles disagreements.",
        {},
    ),
    I2B2: Preset(
        "Assertions, as in i2b2 2010",
        "One label for each problem: present, absent, possible, conditional, hypothetical, or associated with someone "
        "else. The engine suggests all but conditional.",
        {
            "schema": Schema((*STANDARD.attributes, I2B2_ASSERTION)),
            "attributes": [I2B2_ASSERTION.name],
            "not_positive": standard_exclusions() | {I2B2_ASSERTION.name: sorted(I2B2_ASSERTION.values[1:])},
        },
    ),
    CHART_REVIEW: Preset(
        "Chart review",
        "Raters answer your questions about each whole note, with your terms highlighted, and mark nothing. "
        "It starts with one question, which you reword on Design.",
        {
            "schema": Schema(STANDARD.attributes, (FIRST_QUESTION,)),
            "attributes": [],
            "mentions": Study.Mentions.OPEN,
            "unaided_share": 1.0,
        },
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


def switched_design(study: Study, name: str) -> dict[str, Any]:
    """`preset_design`, keeping the attributes and questions that the study's lead has added or changed."""
    design, old = preset_design(name), parts_of(preset_of(study).design.get("schema", STANDARD))
    kept = {key: part for key, part in own_parts(study.schema).items() if part != old.get(key)}
    given = design["schema"]
    if any(isinstance(part, Question) for part in kept.values()):
        given = Schema(given.attributes)  # the preset's question is only a placeholder
    design["schema"] = schema_of((parts_of(given) | kept).values())
    design["not_positive"] |= {key: values for key, values in study.not_positive.items() if key in kept}
    if design["attributes"]:
        design["attributes"] += [key for key in study.attributes if key in kept]
    return design
