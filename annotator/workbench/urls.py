from django.urls import path

from annotator.workbench import api, views

PAGES = "studies/<str:study>/workbench/"
API = f"api/{PAGES}"
ONE = "algorithms/<int:pk>/"
FILE = "experiments/<int:pk>/<slug:key>.<slug:suffix>"

urlpatterns = [
    path(PAGES, views.rules_page, name="workbench"),
    path(f"{PAGES}rule/", views.editor_page, name="workbench-rule"),
    path(f"{PAGES}trial/", views.trial_part, name="workbench-trial"),
    path(f"{PAGES}mistakes/", views.mistakes_part, name="workbench-mistakes"),
    path(f"{PAGES}proposals/", views.proposals_part, name="workbench-proposals"),
    path(f"{PAGES}models/", views.models_page, name="workbench-models"),
    path(f"{PAGES}training/", views.train_action, name="workbench-train"),
    path(f"{PAGES}{ONE}file/", views.algorithm_file, name="workbench-file"),
    path(f"{PAGES}{ONE}preannotator/", views.preannotator_action, name="workbench-preannotator"),
    path(f"{PAGES}{ONE}ordering/", views.ordering_action, name="workbench-ordering"),
    path(f"{PAGES}experiments/", views.experiment_page, name="workbench-experiment"),
    path(f"{PAGES}experiments/<int:pk>/", views.experiment_page, name="workbench-earlier-experiment"),
    path(f"{PAGES}{FILE}", views.experiment_file, name="workbench-experiment-file"),
    path(f"{API}drafts/", api.DraftsAPI.as_view(), name="api-drafts"),
    path(f"{API}draft/", api.DraftAPI.as_view(), name="api-draft"),
    path(f"{API}entry/", api.RuleAPI.as_view(), name="api-entry"),
    path(f"{API}trial/", api.TrialAPI.as_view(), name="api-trial"),
    path(f"{API}trial/mentions/", api.TrialMentionsAPI.as_view(), name="api-trial-mentions"),
    path(f"{API}mistakes/", api.MistakesAPI.as_view(), name="api-mistakes"),
    path(f"{API}mistakes/fix/", api.FixAPI.as_view(), name="api-mistake-fix"),
    path(f"{API}proposals/", api.ProposalsAPI.as_view(), name="api-proposals"),
    path(f"{API}algorithms/", api.AlgorithmsAPI.as_view(), name="api-algorithms"),
    path(f"{API}algorithms/upload/", api.AlgorithmUploadAPI.as_view(), name="api-algorithm-upload"),
    path(f"{API}{ONE}file/", api.AlgorithmFileAPI.as_view(), name="api-algorithm-file"),
    path(f"{API}{ONE}preannotator/", api.PreannotatorAPI.as_view(), name="api-algorithm-preannotator"),
    path(f"{API}{ONE}ordering/", api.OrderingAPI.as_view(), name="api-algorithm-ordering"),
    path(f"{API}training/", api.TrainingAPI.as_view(), name="api-training"),
    path(f"{API}experiments/", api.ExperimentsAPI.as_view(), name="api-experiments"),
    path(f"{API}experiments/<int:pk>/", api.ExperimentAPI.as_view(), name="api-experiment"),
    path(f"{API}{FILE}", api.ExperimentFileAPI.as_view(), name="api-experiment-file"),
]
