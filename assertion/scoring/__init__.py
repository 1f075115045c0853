"""From labelled mentions to statistics.

`score_notes` scores a system by mention, note or patient, and `agree` compares raters. Any count can be traced to the
units behind it. `score_documents` and `agree_documents` first join documents by id. Beneath `score_notes`, `score`
matches and scores mentions that are held as arrays.
"""

from assertion.positivity import POSITIVE_RULE, ConceptResult, PositiveRule
from assertion.scoring.documents import agree_documents, score_documents
from assertion.scoring.levels import LevelScores, score_notes
from assertion.scoring.notes import Level, NoteLabels, PairedNote, Sampling
from assertion.scoring.raters import RaterAgreement, agree, agree_on_questions, agreement_json
from assertion.scoring.rows import MentionRows, encode_labels
from assertion.scoring.systems import Scores, evaluation_json, score
from assertion.scoring.yes_no import Evidence, YesNoScores

__all__ = [
    "POSITIVE_RULE",
    "ConceptResult",
    "Evidence",
    "Level",
    "LevelScores",
    "MentionRows",
    "NoteLabels",
    "PairedNote",
    "PositiveRule",
    "RaterAgreement",
    "Sampling",
    "Scores",
    "YesNoScores",
    "agree",
    "agree_documents",
    "agree_on_questions",
    "agreement_json",
    "encode_labels",
    "evaluation_json",
    "score",
    "score_documents",
    "score_notes",
]
