"""Every route's rule: who may call it, and what it shows. A route or method that is missing here fails the walk.

A row is a route's name, its methods, who is let in, and then the request. `parts` names the planted objects that fill
the address, after the study. `shows` is what the answer is meant to hold:

- NOTES: the text of any note, even one whose answers are withheld. No other route may quote such a note at all.
- ANSWERS or RUNS: labels item by item, which must be put on record, so that a later judgment is marked.
- DRAFTS: other leads' unsaved rule sets.
"""

from typing import NamedTuple

from annotator.reports.tabs import TABS
from tests.annotator.access.planted import RULES
from tests.helpers import PASSWORD

ADMINISTRATOR = {"administrator"}
MANAGE = ADMINISTRATOR | {"lead", "blind-lead"}
READ = MANAGE | {"adjudicator", "blind-adjudicator"}
REPORT, RATE = READ | {"viewer"}, READ | {"rater"}
MEMBERS = REPORT | RATE
CREATORS = MANAGE | {"neighbour"}
SIGNED_IN = MEMBERS | {"neighbour", "outsider", "removed"}
ANYONE = SIGNED_IN | {"visitor"}

NOTES, ANSWERS, RUNS, DRAFTS = "notes", "answers", "runs", "drafts"
# The objects that belong to one person. A route with one is open to its owner alone, and only with the right as well.
PERSONAL = {"task", "job", "upload", "export", "api_token", "terms", "texts", "qualifying"}
# Those that a person with an unfinished task on them can't open.
WITHHELD = {"blind_item", "experiment"}


class Rule(NamedTuple):
    name: str
    methods: str
    who: set
    parts: str = ""
    query: str = ""
    data: dict | None = None  # a tuple in it is a file's name and content
    shows: str = ""
    status: int | None = None  # for those who are let in, where that is not a success


R = Rule
NOTE = {"file": ("new.txt", b"No fever.")}
RULE_FILE = {"file": ("site.txt", RULES.encode()), "kind": "rules"}
TRIAL = {"base": "pertinent", "source": RULES}
GOLD = [{"start": 3, "end": 14, "status": "absent", "temporality": "recent", "experiencer": "patient"}]
EXPORTS = {"gold": ANSWERS, "gold:first": ANSWERS, "rater": ANSWERS, "rater:ann": ANSWERS, "notes": NOTES}
EXPORTS |= {"run:theirs": RUNS, "run:pertinent": RUNS, "run:negex": RUNS}
LISTINGS = ["", "release=first&algorithm=theirs", "of=ratings", "of=spans"]
DOCUMENTS = ["document", "aided_document", "blind_document"]

# fmt: off
ACCOUNTS = [
    R("login", "GET POST PUT", ANYONE),
    R("provider-return", "GET", ANYONE, status=400),  # nobody has been to a provider
    R("api-health", "GET", ANYONE, status=503),  # no worker is running
    R("logout", "POST", SIGNED_IN),
    R("first-run", "GET POST", ANYONE, "first_run", status=404),  # there is an administrator already
    R("join", "GET POST", ANYONE, "secret"),
    R("reset-password", "GET POST PUT", ANYONE, "uidb64 reset"),
    R("account", "GET POST", SIGNED_IN),
    R("accounts", "GET POST", ADMINISTRATOR, data={"action": "turn-off", "id": "{member}"}),
    R("server-audit", "GET", ADMINISTRATOR),
    R("server-audit", "GET", ADMINISTRATOR, query="export"),
    R("job", "GET POST", READ, "job"),
    R("api-my-account", "GET", SIGNED_IN),
    R("api-password", "POST", SIGNED_IN, data={"old_password": PASSWORD, "new_password": "a staple battery horse"}),
    R("api-tokens", "GET POST", SIGNED_IN),
    R("api-token", "DELETE", SIGNED_IN, "api_token"),
    R("api-accounts", "GET", ADMINISTRATOR),
    R("api-account", "PATCH", ADMINISTRATOR, "member", data={"administrator": True}),
    R("api-password-link", "POST", ADMINISTRATOR, "member"),
    R("api-join", "POST", SIGNED_IN, data={"link": "{secret}"}),
    R("api-server-audit", "GET", ADMINISTRATOR),
    R("api-server-audit-export", "GET", ADMINISTRATOR),
    R("api-jobs", "GET", SIGNED_IN),
    R("api-job", "GET DELETE", READ, "job"),
    R("api-schema", "GET", SIGNED_IN),
    R("api-docs", "GET", SIGNED_IN),
]
TEAM = [
    R("team", "GET POST", MANAGE, data={"action": "remove", "id": "{member}"}),
    R("audit", "GET", MANAGE),
    R("audit", "GET", MANAGE, query="export"),
    R("api-members", "GET", MANAGE),
    R("api-member", "PUT DELETE", MANAGE, "member", data={"role": "lead"}),
    R("api-invitations", "GET POST", MANAGE),
    R("api-invitation", "DELETE", MANAGE, "invitation"),
    R("api-audit", "GET", MANAGE),
    R("api-audit-export", "GET", MANAGE),
]
DESIGN = [
    R("home", "GET", SIGNED_IN),
    R("new-study", "GET POST", CREATORS, data={"name": "New", "preset": "general"}),
    R("demo", "POST", CREATORS),
    R("study", "GET", MEMBERS),
    R("design", "GET POST", MANAGE),
    R("schema-part", "GET POST", MANAGE),
    R("guidelines", "GET", MEMBERS),
    R("guidelines-version", "GET", MEMBERS, "1"),
    R("edit-guidelines", "GET POST", MANAGE, data={"text": "Be brief.", "based_on": 2}),
    R("assign", "GET POST", MANAGE, data={"action": "close-review"}),
    R("estimate", "GET", MANAGE),
    R("strata", "GET", MANAGE),
    R("api-studies", "GET", SIGNED_IN),
    R("api-studies", "POST", CREATORS, data={"name": "New"}),
    R("api-demo", "POST", CREATORS),
    R("api-presets", "GET", SIGNED_IN),
    R("api-study", "GET", MEMBERS),
    R("api-unlabelled", "GET POST", MANAGE),
    R("api-design", "GET PATCH", MANAGE, data={"unaided_share": 0}),
    R("api-guidelines", "GET", MEMBERS),
    R("api-guidelines", "PUT", MANAGE, data={"text": "Be brief."}),
    R("api-standard-guidelines", "GET", MANAGE),
    R("api-guidelines-versions", "GET", MEMBERS),
    R("api-assignment", "GET PUT DELETE", MANAGE, data={"raters": ["ann", "ben"]}),
    R("api-assigned-tasks", "GET", MANAGE),
    R("api-reopen", "POST", MANAGE, data={"rater": "ann", "reason": "Look again"}),
    R("api-sample", "GET PUT DELETE", MANAGE, data={"sizes": [2]}),
    R("api-estimate", "GET", MANAGE),
    R("api-strata", "GET", MANAGE),
    R("api-cancel-reopening", "POST", MANAGE, data={"rater": "ann"}),
    R("api-pilot-round", "GET PUT PATCH", MANAGE, data={"size": 2, "raters": ["ann"], "review_open": False}),
]
RATING = [
    R("rate", "GET", RATE),
    R("my-tasks", "GET", RATE, shows=NOTES),
    R("api-next", "GET", RATE, shows=NOTES),
    R("api-my-tasks", "GET", RATE, shows=NOTES),
    R("api-my-task-counts", "GET", RATE),
    R("api-task", "GET", RATE, "task", shows=NOTES),
    R("api-task", "PUT", RATE, "task", data={"version": 0, "mentions": []}),
    R("api-task-prelabel", "POST", RATE, "task", data={"start": 0, "end": 2}),
    R("api-task-surroundings", "GET", RATE, "task", shows=NOTES),
]
ADJUDICATION = [
    *(R(name, "GET", READ, query=f"list={which}", shows=ANSWERS)
      for name in ("queue", "api-cases") for which in ("queue", "decided", "agreed")),
    R("first-case", "GET", READ, shows=ANSWERS),
    R("next-case", "GET", READ, "0", shows=ANSWERS),
    *(R(name, "GET", READ, item, "names=true", shows=ANSWERS)
      for name in ("case", "api-case") for item in ("item", "blind_item")),
    R("api-case", "PUT", READ, "item", data={"number": 0, "basis": "{basis}", "mentions": GOLD}, shows=ANSWERS),
    R("api-case", "PUT", READ, "blind_item", data={"number": 0, "basis": "old", "mentions": []}, status=409),
    R("releases", "GET", READ),
    R("releases", "POST", MANAGE, data={"name": "second"}),
    R("api-releases", "GET", REPORT),
    R("api-releases", "POST", MANAGE, data={"name": "second"}),
    R("pilot", "GET", RATE, shows=ANSWERS),
    R("api-pilot-review", "GET", RATE, shows=ANSWERS),
]
TRANSFER = [
    R("notes", "GET POST", MANAGE, data=NOTE, shows=NOTES),
    R("search-notes", "GET POST", MANAGE, data={"words": "gout"}, shows=NOTES),
    R("upload", "GET POST", MANAGE, "upload", data={"action": "import"}),
    R("upload-correction", "GET POST", MANAGE, "upload"),
    R("correction", "GET POST", MANAGE, data={"action": "correct"}),
    R("api-correction", "GET POST", MANAGE),
    R("api-upload-correction", "GET", MANAGE, "upload", status=400),  # it holds none of the study's notes
    R("api-upload-correction", "POST", MANAGE, "upload"),
    R("imports", "GET POST", MANAGE, data={"run": "theirs"}),
    *(R(name, "GET", MANAGE, "run", shows=RUNS) for name in ("unplaced", "api-unplaced")),
    R("api-imports", "GET", MANAGE),
    R("api-undo-import", "DELETE", MANAGE, "import"),
    R("api-runs", "GET", MANAGE),
    R("api-run", "DELETE", MANAGE, "run"),
    R("preannotation", "GET POST", MANAGE, data={"action": "choose", "algorithm": "negex"}),
    R("document", "GET", READ, "blind_document", shows=NOTES),
    *(R(name, "POST", READ, document, data={"layer": layer}, shows=f"{NOTES} {shows}")
      for name in ("document", "api-document-labels") for document in DOCUMENTS
      for layer, shows in (("gold", ANSWERS), ("preannotation", RUNS))),
    R("delete-document", "GET POST", MANAGE, "document", data={"confirm": "agreed"}),
    R("delete-study", "GET POST", MANAGE, data={"confirm": "trial"}),
    R("export", "GET", MANAGE),
    R("export", "POST", MANAGE, data={"action": "export", "layer": "gold", "format": "jsonl"}, shows=ANSWERS),
    R("export", "POST", MANAGE, data={"action": "archive"}, shows=f"{ANSWERS} {RUNS} {DRAFTS}"),
    R("download", "GET", MANAGE, "export"),  # what it shows went on record when it was made
    R("import-archive", "GET POST", CREATORS),
    R("try", "GET POST", SIGNED_IN, data={"text": "No fever."}),
    R("api-documents", "GET", MANAGE, shows=NOTES),
    R("api-search", "POST", MANAGE, data={"words": "gout"}, shows=NOTES),
    R("api-document", "GET", READ, "blind_document", shows=NOTES),
    R("api-delete-document", "GET POST", MANAGE, "document", data={"confirm": "agreed"}),
    R("api-delete-study", "GET POST", MANAGE, data={"confirm": "trial"}),
    R("api-import", "POST", MANAGE, data=NOTE),
    R("api-uploads", "GET POST", MANAGE, data=NOTE),
    R("api-upload", "GET PUT DELETE", MANAGE, "upload"),
    R("api-upload-import", "POST", MANAGE, "upload"),
    R("api-preannotation", "GET PUT", MANAGE, data={"algorithm": "negex", "vocabulary": None}),
    R("api-vocabularies", "GET POST", MANAGE, data={"file": ("terms.txt", b"gout\n")}),
    R("api-vocabulary-preview", "POST", MANAGE, data={"file": ("terms.txt", b"gout\n")}),
    R("api-concepts", "GET", RATE, query="words=gout"),
    R("vocabulary", "GET", MANAGE, query="words=gout"),
    R("vocabulary-upload", "GET POST", MANAGE, "terms", data={"action": "load"}),
    R("api-export", "GET", MANAGE),
    *(R("api-export", "POST", MANAGE, data={"layer": layer}, shows=shows) for layer, shows in EXPORTS.items()),
    *(R("api-exports", "POST", MANAGE, data={"format": format}, shows=ANSWERS) for format in ("csv", "brat", "omop")),
    R("api-download", "GET", MANAGE, "export"),
    R("api-archive", "POST", MANAGE, shows=f"{ANSWERS} {RUNS} {DRAFTS}"),
    R("api-import-archive", "POST", CREATORS, data=NOTE, status=400),  # that is no archive
    R("api-label", "POST", SIGNED_IN, data={"text": "No fever."}),
    R("api-labelled", "GET", SIGNED_IN, "texts"),
]
REPORTS = [
    R("reports", "GET", REPORT, query="release=first"),
    *(R("report-tab", "GET", REPORT, tab) for tab in TABS),
    *(R("api-report-tab", "GET", REPORT, "breakdowns", f"by={by}") for by in ("term", "meta.patient", "meta.ward")),
    R("api-report-tab", "GET", REPORT, "negation", "algorithm=theirs"),
    R("api-report", "GET", REPORT),
    *(R(name, "GET", REPORT, "accuracy labels-status csv") for name in ("report-file", "api-report-file")),
    R("report-document", "GET", REPORT),
    R("report-document", "POST", READ, data={"with_text": "on"}, shows=ANSWERS),
    R("api-report-document", "POST", READ, data={"with_text": True}, shows=ANSWERS),
    R("report-mentions", "GET POST", READ, shows=ANSWERS),
    *(R("api-report-mentions", "GET", READ, query=query, shows=ANSWERS) for query in LISTINGS),
    R("api-report-test-mentions", "POST", READ, shows=ANSWERS),
    R("report-fields", "POST", MANAGE, data={"names": "ward"}),
    R("api-report-fields", "GET", REPORT),
    R("api-report-fields", "PUT", MANAGE, data={"names": ["ward"]}),
    R("report-document", "POST", REPORT, data={"word": "on"}),
    R("report-algorithms", "POST", MANAGE, data={"own": "negex"}),
    R("api-report-algorithms", "GET", REPORT),
    R("api-report-algorithms", "PUT", MANAGE, data={"own": "negex", "shown": []}),
    R("report-progress", "GET", REPORT, "catching_up"),
]
WORKBENCH = [
    R("workbench", "GET POST", MANAGE, data=RULE_FILE),
    R("workbench-rule", "GET POST", MANAGE, query="algorithm=negex"),
    R("workbench-trial", "POST", MANAGE, data=TRIAL | {"mentions": "wrong"}, shows=ANSWERS),
    R("workbench-mistakes", "POST", MANAGE, data=TRIAL),
    R("workbench-mistakes", "POST", MANAGE, data=TRIAL | {"mistake": 0}, shows=ANSWERS),
    R("workbench-proposals", "POST", MANAGE, data=TRIAL),
    R("workbench-models", "GET POST", MANAGE),
    R("workbench-train", "POST", MANAGE),
    R("workbench-file", "GET", MANAGE, "algorithm"),
    R("workbench-preannotator", "POST", MANAGE, "algorithm"),
    R("workbench-ordering", "POST", MANAGE, "algorithm"),
    R("workbench-experiment", "GET POST", MANAGE),
    R("workbench-earlier-experiment", "GET", MANAGE, "experiment"),
    R("workbench-earlier-experiment", "POST", MANAGE, "0"),
    R("workbench-experiment-file", "GET", MANAGE, "experiment table-4 csv"),
    R("api-drafts", "GET", MANAGE),
    R("api-draft", "GET PUT DELETE", MANAGE, query="algorithm=negex", data={"source": ""}),
    R("api-entry", "POST", MANAGE, data={"source": RULES, "kind": "cue", "phrase": "zilch"}),
    R("api-trial", "POST", MANAGE, data=TRIAL),
    R("api-trial-mentions", "POST", MANAGE, data=TRIAL | {"mentions": "wrong"}, shows=ANSWERS),
    R("api-mistakes", "POST", MANAGE, data=TRIAL),
    R("api-mistake-fix", "POST", MANAGE, data=TRIAL | {"mistake": 0}, shows=ANSWERS),
    R("api-proposals", "POST", MANAGE, data=TRIAL),
    R("api-algorithms", "GET POST", MANAGE, data={"name": "more", "source": RULES}),
    R("api-algorithm-upload", "POST", MANAGE, data=RULE_FILE),
    R("api-algorithm-file", "GET", MANAGE, "algorithm"),
    R("api-algorithm-preannotator", "POST", MANAGE, "algorithm"),
    R("api-algorithm-ordering", "POST", MANAGE, "algorithm", status=400),  # it is no model
    R("api-training", "POST", MANAGE, status=400),  # too little gold
    R("api-experiments", "GET", MANAGE),
    R("api-experiments", "POST", MANAGE, status=400),
    R("api-experiment", "GET", MANAGE, "experiment"),
    R("api-experiment-file", "GET", MANAGE, "experiment table-4 csv"),
]
COACHING = [
    R("coaching", "GET", RATE),
    R("coaching", "POST", MANAGE, data={"action": "close"}),
    R("api-rater-figures", "GET", MANAGE),
    R("api-feedback", "GET PUT", MANAGE, data={"open": False}),
    *(R(name, "GET", MANAGE, shows=ANSWERS) for name in ("reasons", "api-reasons")),
    *(R(name, "GET", RATE, shows=ANSWERS) for name in ("my-feedback", "api-my-feedback")),
    *(R(name, "GET", READ, shows=ANSWERS) for name in ("comments", "api-comments")),
    R("comments", "POST", READ, data={"id": "{comment}"}),
    R("api-reply", "PUT", READ, "comment", data={"text": "Yes"}),
    *(R(name, "GET", READ, shows=f"{ANSWERS} {RUNS}") for name in ("gold-check", "api-findings")),
    R("api-gold-check", "GET", READ),
    *(R(name, "POST", MANAGE) for name in ("gold-check", "api-gold-check")),
    R("api-qualifications", "GET", MANAGE),
    R("api-qualifications", "POST", MANAGE, data={"rater": "adjudicator"}),
    *(R(name, "GET", MANAGE, "member", shows=ANSWERS) for name in ("qualification", "api-qualification")),
    R("api-qualification", "DELETE", MANAGE, "member"),
    *(R(name, "GET", RATE, shows=ANSWERS) for name in ("my-qualification", "api-my-qualification")),
    *(R(name, "GET", RATE) for name in ("qualify", "api-qualifying-counts", "api-qualifying-tasks")),
    R("api-qualifying-next", "GET", RATE, shows=NOTES),
    R("api-qualifying-task", "GET PUT", RATE, "qualifying", data={"version": 0, "mentions": []}, shows=NOTES),
    R("api-qualifying-prelabel", "POST", RATE, "qualifying", data={"start": 0, "end": 2}),
    R("api-qualifying-surroundings", "GET", RATE, "qualifying", shows=NOTES),
]
# fmt: on
TABLE = [*ACCOUNTS, *TEAM, *DESIGN, *RATING, *ADJUDICATION, *TRANSFER, *REPORTS, *WORKBENCH, *COACHING]

# What would hand the blind the answers whole is refused outright.
REFUSED_TO_THE_BLIND = {"api-archive": 400, "api-download": 409}
# These quote the person's own comments, which is no sight of other answers.
OWN_ANSWERS = {"my-tasks", "api-my-tasks"}
