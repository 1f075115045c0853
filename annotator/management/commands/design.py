from argparse import ArgumentParser, BooleanOptionalAction
from typing import Any

from annotator.adjudication.label_use import reopen_unlabelled, unlabelled
from annotator.common.progress import progress_bar
from annotator.studies import schemas
from annotator.studies.access import command_access
from annotator.studies.commands import StudyCommand
from annotator.studies.designing import store_design
from annotator.studies.models import Study
from annotator.studies.presets import PRESETS, preset_of
from annotator.studies.reshaping import apply_design
from assertion import InputError
from assertion.formats import load_schema


class Command(StudyCommand):
    help = "Show what a study asks its raters, or change it."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add("study", metavar="STUDY")
        add("--preset", choices=list(PRESETS), help="switch to this preset first")
        add("--schema", metavar="FILE", help="add this TOML file's attributes, types and questions, or correct them")
        add("--remove", metavar="NAME", nargs="+", default=[], help="remove these, if no work rests on them")
        add("--ask", metavar="NAME", nargs="+", help="ask for just these attributes and questions")
        add("--concepts", action=BooleanOptionalAction, help="whether raters check each mention's concept")
        add("--not-positive", metavar="ATTRIBUTE=VALUE", nargs="*", help="labels that rule out a positive mention")
        add("--show", metavar="FIELD", nargs="*", help="the metadata fields that are shown with each note")
        add("--reopen", action="store_true", help="send back the finished tasks that lack something now asked for")

    def handle(self, *args: Any, **options: Any) -> None:
        access = command_access(options["study"])
        study = access.study
        if options["preset"] and (options["schema"] or options["remove"] or options["ask"]):
            raise InputError("Switch the preset first, and change its labels in a second command.")
        store_design(access, **_settings(study, options))
        with progress_bar() as progress:
            if study.unapplied:
                apply_design(access, progress)
            if options["reopen"]:
                self.stdout.write(reopen_unlabelled(access, progress)["message"])
        self.stdout.write(f"{study}: {preset_of(study).title}, design version {study.design_version}")
        for name, part in schemas.parts_of(study.schema).items():
            asked = name in (*study.attributes, *study.questions)
            self.stdout.write(f"  {name}: {', '.join(part.values)}" + " (not asked)" * (not asked))
        excluded = [f"{name}={value}" for name, value in sorted(study.positive_rule.excluded)]
        self.stdout.write(f"Raters check concepts: {'yes' if study.asks_concepts else 'no'}")
        self.stdout.write(f"Not positive: {', '.join(excluded) or 'nothing'}")
        self.stdout.write(f"Shown with each note: {', '.join(study.shown_fields) or 'nothing'}")
        if lacking := unlabelled(study):
            self.stdout.write(f"{lacking}" + " --reopen sends those tasks back to their raters." * bool(lacking.tasks))


def _settings(study: Study, options: dict[str, Any]) -> dict[str, Any]:
    settings = {"preset": options["preset"], "asks_concepts": options["concepts"], "shown_fields": options["show"]}
    schema = schemas.without_parts(study.schema, options["remove"])
    if options["schema"]:
        schema = schemas.schema_of(
            (schemas.parts_of(schema) | schemas.own_parts(load_schema(options["schema"]))).values()
        )
    if schema != study.schema:
        settings["schema"] = schema
    if names := options["ask"]:
        questions = [each.name for each in schema.questions if each.name in names]
        settings |= {"questions": questions, "attributes": [name for name in names if name not in questions]}
    if options["not_positive"] is not None:
        settings["not_positive"] = schemas.exclusions_from(options["not_positive"])
    return {name: value for name, value in settings.items() if value is not None}
