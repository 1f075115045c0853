from django.urls import path

from annotator.workbench.api import algorithms as algorithms_api
from annotator.workbench.api import experiments as experiments_api
from annotator.workbench.api import rules as rules_api
from annotator.workbench.pages import algorithms, editor, experiment

PAGES = "studies/<str:study>/workbench/"
API = f"api/{PAGES}"
ONE = "algorithms/<int:pk>/"
FILE = "experiments/<int:pk>/<slug:key>.<slug:suffix>"

urlpatterns = [
    path(PAGES, algorithms.rules_page, name="workbench"),
    path(f"{PAGES}rule/", editor.editor_page, name="workbench-rule"),
    path(f"{PAGES}trial/", editor.trial_part, name="workbench-trial"),
    path(f"{PAGES}proposals/", editor.proposals_part, name="workbench-proposals"),
    path(f"{PAGES}models/", algorithms.models_page, name="workbench-models"),
    path(f"{PAGES}training/", algorithms.train_action, name="workbench-train"),
    path(f"{PAGES}{ONE}file/", algorithms.algorithm_file, name="workbench-file"),
    path(f"{PAGES}{ONE}preannotator/", algorithms.preannotator_action, name="workbench-preannotator"),
    path(f"{PAGES}{ONE}ordering/", algorithms.ordering_action, name="workbench-ordering"),
    path(f"{PAGES}experiments/", experiment.experiment_page, name="workbench-experiment"),
    path(f"{PAGES}experiments/<int:pk>/", experiment.experiment_page, name="workbench-earlier-experiment"),
    path(f"{PAGES}{FILE}", experiment.experiment_file, name="workbench-experiment-file"),
    path(f"{API}drafts/", rules_api.DraftsAPI.as_view(), name="api-drafts"),
    path(f"{API}draft/", rules_api.DraftAPI.as_view(), name="api-draft"),
    path(f"{API}entry/", rules_api.EntryAPI.as_view(), name="api-entry"),
    path(f"{API}trial/", rules_api.TrialAPI.as_view(), name="api-trial"),
    path(f"{API}trial/mentions/", rules_api.TrialMentionsAPI.as_view(), name="api-trial-mentions"),
    path(f"{API}proposals/", rules_api.ProposalsAPI.as_view(), name="api-proposals"),
    path(f"{API}algorithms/", algorithms_api.AlgorithmsAPI.as_view(), name="api-algorithms"),
    path(f"{API}algorithms/upload/", algorithms_api.AlgorithmUploadAPI.as_view(), name="api-algorithm-upload"),
    path(f"{API}{ONE}file/", algorithms_api.AlgorithmFileAPI.as_view(), name="api-algorithm-file"),
    path(f"{API}{ONE}preannotator/", algorithms_api.PreannotatorAPI.as_view(), name="api-algorithm-preannotator"),
    path(f"{API}{ONE}ordering/", algorithms_api.OrderingAPI.as_view(), name="api-algorithm-ordering"),
    path(f"{API}training/", algorithms_api.TrainingAPI.as_view(), name="api-training"),
    path(f"{API}experiments/", experiments_api.ExperimentsAPI.as_view(), name="api-experiments"),
    path(f"{API}experiments/<int:pk>/", experiments_api.ExperimentAPI.as_view(), name="api-experiment"),
    path(f"{API}{FILE}", experiments_api.ExperimentFileAPI.as_view(), name="api-experiment-file"),
]
