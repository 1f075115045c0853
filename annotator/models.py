"""Where Django looks for the app's models. Each subject keeps its own."""

from annotator.accounts import models as accounts
from annotator.adjudication import models as adjudication
from annotator.assignment import models as assignment
from annotator.audit import models as audit
from annotator.coaching import models as coaching
from annotator.corpus import models as corpus
from annotator.jobs import models as jobs
from annotator.rating import models as rating
from annotator.reports import models as reports
from annotator.studies import models as studies
from annotator.workbench import models as workbench

__all__ = [
    "accounts",
    "adjudication",
    "assignment",
    "audit",
    "coaching",
    "corpus",
    "jobs",
    "rating",
    "reports",
    "studies",
    "workbench",
]
