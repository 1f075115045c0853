"""What other tools call our columns and labels. Names are compared after `fold`."""

import re
import unicodedata
from functools import lru_cache


@lru_cache(maxsize=256)  # a file's few names come again for every mention
def fold(name: str) -> str:
    """A name without its letter case, spaces and punctuation."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", name).casefold()) or name.strip()


def _each(meanings: dict[str, str]) -> dict[str, str]:
    return {word: meaning for meaning, words in meanings.items() for word in words.split()}


# For each role, the likeliest name first.
COLUMNS = {
    role: names.split()
    for role, names in {
        "id": "noteid documentid docid reportid textid id notecsnid rowid sentenceid filename file",
        "text": "notetext documenttext reporttext fulltext text note notes document report body content narrative "
        "transcription sentence",
        "patient": "patient patientid personid subjectid patid mrn patientmrn patmrnid patientnumber",
        "rater": "rater annotator raterid annotatorid",
        "mention": "mention mentiontext span spantext coveredtext phrase entity term concept condition finding text",
        "start": "start begin startchar startoffset spanstart charstart",
        "end": "end stop endchar endoffset spanend charend",
        "status": "status assertion negationstatus negation negated isnegated polarity certainty label",
        "temporality": "temporality historical ishistorical hist temporal",
        "experiencer": "experiencer exp",
        "code": "code cui conceptcode",
        "question": "question",
        "answer": "answer",
    }.items()
}

_STATUS = _each(
    {
        "present": "present affirmed affirmative positive pos confirmed definite definiteexistence",
        "absent": "absent negated negative neg denied ruledout definitenegatedexistence",
        "ambiguous": "ambiguous possible probable uncertain suspected speculated maybe maybepos maybeneg "
        "probableexistence",
    }
)
_TIME = _each(
    {
        "recent": "recent current",
        "historical": "historical history past",
        "hypothetical": "hypothetical notparticular",
    }
)
_PERSON = _each({"patient": "patient self", "other": "family familymember relative associatedwithsomeoneelse"})
_ANY = _STATUS | _TIME | _PERSON
# Only these count as a type of span: "patient" may mark a name to redact, and "negative" a test's result.
_UNMISTAKABLE = (
    "present affirmed absent negated ambiguous possible probable uncertain recent historical history hypothetical "
    "associatedwithsomeoneelse"
)

# The kinds of span that are findings or diseases, and the kinds in common schemes that are not.
_KINDS = _each(
    {
        "ignore": "mention concept condition finding problem disease disorder diagnosis symptom sign signsymptom "
        "diseasedisorder signsymptommention diseasedisordermention clinicalfinding medicalproblem "
        "ae adverseevent specificdisease diseaseclass compositemention diseaseorphenotypicfeature span namedentity",
        "skip": "activity administration age anatomy area biologicalattribute biologicalstructure clinicalevent color "
        "coreference date detaileddescription diagnosticprocedure distance dosage drug duration frequency height "
        "labvalue mass medication nonbiologicallocation occupation outcome personalbackground procedure "
        "qualitativeconcept quantitativeconcept route severity sex shape subject test texture therapeuticprocedure "
        "time treatment volume weight cellline chemical chemicalentity gene mutation species",
    }
)


def _flag(yes: str, no: str) -> dict[str, str]:
    return _each({yes: "true yes y 1", no: "false no n 0"})


_NEGATED = "negation negated isnegated neg negex negationstatus"
_UNCERTAIN = "uncertain uncertainty isuncertain speculation speculated possible"
_HISTORICAL = "hist historical ishistorical historyof"
_HYPOTHETICAL = "hypothetical ishypothetical"
_FAMILY = "family isfamily"
FLAGS = set(f"{_NEGATED} {_UNCERTAIN} {_HISTORICAL} {_HYPOTHETICAL} {_FAMILY} polarity".split())

# A value is recognised only under a known name, since "present" or "other" alone could mean several things.
_VALUES = {
    "status assertion assertionstatus polarity certainty modality": _ANY,
    "presence": _ANY | _flag("present", "absent"),
    "type label class value": _KINDS | {word: _ANY[word] for word in _UNMISTAKABLE.split()},
    _NEGATED: _flag("absent", "present") | {word: _STATUS[word] for word in ("affirmed", "negated", "possible")},
    _UNCERTAIN: _flag("ambiguous", "ignore"),
    "temporality temporal time": _TIME,
    _HISTORICAL: _flag("historical", "recent"),
    _HYPOTHETICAL: _flag("hypothetical", "ignore"),
    "experiencer subject": _PERSON | {"other": "other"},
    "exp": _PERSON | {"other": "other"} | _flag("patient", "other"),
    _FAMILY: _flag("other", "patient"),
}
LABELS = {name: values for names, values in _VALUES.items() for name in names.split()}

# Attributes that say nothing of status, time or person, whatever their value.
UNRELATED = {"term", "semtype", "preferredname", "severity", "laterality", "trend", "comment", "score", "updatedat"}

INLINE_TAG = re.compile(r"<CONDITION(\s+\w+\s*=|>)", re.IGNORECASE)
