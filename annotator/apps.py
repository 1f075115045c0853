from django.apps import AppConfig


class AnnotatorConfig(AppConfig):
    name = "annotator"

    def ready(self) -> None:
        # `rating` and `corpus` may not import `adjudication`, so they tell it of changes by signals.
        from annotator.adjudication.settling import settle_if_scheduled, settle_on_change
        from annotator.assignment.signals import tasks_changed
        from annotator.corpus.signals import preannotated

        tasks_changed.connect(settle_on_change)
        preannotated.connect(settle_if_scheduled)
