"""From labelled mentions to statistics. `score` is the one way to score a system, and `agree` to compare raters.

Both take `MentionRows`, and give statistics whose rows stand for those mentions, so that any count can be broken down
or traced to its mentions. `score_documents` and `agree_documents` first join documents by id.
"""

from assertion.scoring.documents import agree_documents, score_documents
from assertion.scoring.positivity import POSITIVE_RULE, ConceptResult, PositiveRule
from assertion.scoring.raters import RaterAgreement, agree, agreement_json
from assertion.scoring.rows import MentionRows, encode_labels
from assertion.scoring.systems import Scores, evaluation_json, score

__all__ = [
    "POSITIVE_RULE",
    "ConceptResult",
    "MentionRows",
    "PositiveRule",
    "RaterAgreement",
    "Scores",
    "agree",
    "agree_documents",
    "agreement_json",
    "encode_labels",
    "evaluation_json",
    "score",
    "score_documents",
]
