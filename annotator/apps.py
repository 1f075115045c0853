from django.apps import AppConfig


class AnnotatorConfig(AppConfig):
    name = "annotator"

    def ready(self) -> None:
        # `rating` may not import `adjudication`, so it tells it of changes by a signal.
        from annotator.adjudication.settling import settle_on_change
        from annotator.assignment.signals import tasks_changed

        tasks_changed.connect(settle_on_change)
