"""Where Django looks for the app's models. Each stage keeps its own."""

from annotator.accounts import models as accounts
from annotator.adjudication import models as adjudication
from annotator.corpus import models as corpus
from annotator.rating import models as rating
from annotator.reports import models as reports
from annotator.studies import models as studies
from annotator.transfer import models as transfer
from annotator.workbench import models as workbench

__all__ = ["accounts", "adjudication", "corpus", "rating", "reports", "studies", "transfer", "workbench"]
