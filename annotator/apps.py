from django.apps import AppConfig


class AnnotatorConfig(AppConfig):
    name = "annotator"

    def ready(self) -> None:
        # Imports run from later stages to earlier ones, so rating reaches the gold by a signal.
        from annotator.adjudication.settling import settle_on_change
        from annotator.assignment.signals import tasks_changed

        tasks_changed.connect(settle_on_change)
