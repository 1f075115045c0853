from annotator.adjudication.cases import open_case
from annotator.adjudication.deciding import decide
from tests.helpers import item_of, note

API = "/api/studies/trial/coaching/"


def rule(access, name, marked, reason=""):
    """Decide the document's first item."""
    case = open_case(access, item_of(access.study, name).pk)
    mentions = note(name, marked).mentions
    decide(access, case["id"], number=case["number"], basis=case["basis"], mentions=mentions, reason=reason)
