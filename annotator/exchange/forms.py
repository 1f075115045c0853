from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from django import forms

from annotator.common.forms import FilesField
from annotator.exchange.exporting import LEVELS, WRITABLE, layer_choices
from annotator.exchange.layers import Layer, LayerKind
from annotator.exchange.uploading import Reading
from annotator.studies.access import Access
from annotator.studies.designing import metadata_fields
from annotator.studies.models import Study
from assertion import InputError, formats

WHOSE = {
    "notes": "Leave them out, and have raters label these spans",
    "rater": "One rater's",
    "raters": "Each rater's, as the file names them",
    "gold": "They are the gold",
    "run": "Another system's, to be scored against the gold",
}
NOTE_ROLES = ("id", "text", "patient")
MOST_LABELS = 300  # labels shown at once, since Django limits a request's fields
EVERY_UNKNOWN = "*=*"
TABLES = ("csv", "tsv", "xlsx", "parquet")
ROLES_OF = {
    "doccano": ("id", "patient"),
    "jsonl": (*NOTE_ROLES, "rater"),
    **dict.fromkeys(TABLES, tuple(formats.COLUMN_ROLES)),
    # These formats fix the id and the text. Only the patient or rater can be chosen, from a folder or a BioC field.
    **dict.fromkeys(("text", "bioc", "bioc-json"), ("patient",)),
    **dict.fromkeys(("brat", "ehost", "inline"), ("patient", "rater")),
}


class ArchiveForm(forms.Form):
    file = forms.FileField(label="Archive", help_text="The zip that a study's Export tab made.")
    name = forms.CharField(
        label="Name of the new study", max_length=100, required=False, help_text="Leave it empty to keep its name."
    )
    me = forms.CharField(
        label="Your name in the archive",
        max_length=150,
        required=False,
        help_text="If you took part on another server, this makes that work yours. Everyone else from there gets a "
        "new account, which they claim by an invitation from the Team page.",
    )


class ExportForm(forms.Form):
    def __init__(self, access: Access, data: Any = None, initial: dict[str, Any] | None = None) -> None:
        super().__init__(data, initial=initial)
        groups = [(title, list(layers.items())) for title, layers in layer_choices(access).items() if layers]
        self.fields["layer"] = forms.ChoiceField(label="Labels", choices=groups)
        study = access.study
        if study.asks_concepts or study.documents.filter(group__startswith=f"{study.group_by}:").exists():
            self.fields["level"] = forms.ChoiceField(label="As", choices=LEVELS, required=False)
        formats = [(name, format.description) for name, format in WRITABLE.items()]
        self.fields["format"] = forms.ChoiceField(choices=formats)


def reading_from(posted: Any, before: Reading) -> Reading:
    """Apply the form's corrections. Only the fields that the user changed are kept, so the others are guessed again."""

    def changed(name: str) -> bool:
        return name in posted and posted[name] != posted.get(f"initial-{name}", "")

    options, afresh = before.options, formats.ReadOptions(schema=before.options.schema)
    if changed("format"):
        return Reading(posted["format"] or None, afresh)
    if changed("sheet"):
        return Reading(before.format, replace(afresh, sheet=posted["sheet"] or None))
    columns = {role: posted[f"column-{role}"] for role in formats.COLUMN_ROLES if changed(f"column-{role}")}
    labels = {
        bytes.fromhex(name.removeprefix("label-")).decode(): posted[name]
        for name in posted
        if name.startswith("label-") and changed(name) and posted[name]
    }
    columns, labels, skip = options.columns | columns, options.label_map | labels, "skip_faulty" in posted
    return Reading(before.format, replace(options, columns=columns, label_map=labels, skip_faulty=skip))


class ReadingForm(forms.Form):
    """Shows how the file is read now. It is never bound, since `reading_from` parses what is posted."""

    def __init__(self, found: formats.Preview, options: formats.ReadOptions) -> None:
        super().__init__(use_required_attribute=False)
        self.fields["skip_faulty"] = forms.BooleanField(
            label="Leave out faulty documents, and import the others", required=False, initial=options.skip_faulty
        )
        readable = {name: each.description for name, each in formats.FORMATS.items()}
        self._add("format", "Format", {"": "Guess it", **readable}, found.format)
        if len(found.sheets) > 1:
            self._add("sheet", "Sheet", {"": "Guess it", **{name: name for name in found.sheets}}, options.sheet)
        self.note_columns: list[forms.BoundField] = []
        self.mention_columns: list[forms.BoundField] = []
        for role in ROLES_OF.get(found.format or "", NOTE_ROLES) if found.header else ():
            choices = {"": "(none)", **{name: name for name in found.header}}
            field = self._add(
                f"column-{role}", formats.COLUMN_ROLES[role].capitalize(), choices, found.columns.get(role)
            )
            (self.note_columns if role in NOTE_ROLES else self.mention_columns).append(field)
        self.has_mention_columns = any(field.value() for field in self.mention_columns)
        self.labels: list[tuple[forms.BoundField, int | None]] = []
        self.skipped_labels: list[tuple[forms.BoundField, int | None]] = []
        asked = [*found.unmapped, EVERY_UNKNOWN] if len(found.unmapped) > 2 else found.unmapped
        meanings = [*((label, "") for label in asked[-MOST_LABELS:]), *found.label_map.items()]
        for label, target in meanings[:MOST_LABELS]:
            choices = {target: target.replace("+", " and ") or "Choose…", **formats.label_targets(options.schema)}
            shown = (
                "Every label not yet chosen" if label == EVERY_UNKNOWN else label + " (not given)" * label.endswith("=")
            )
            # Any character may occur in a label, and a browser changes some in a field's name.
            field = self._add(f"label-{label.encode().hex()}", shown, choices, target)
            (self.skipped_labels if target == "skip" else self.labels).append((field, found.label_counts.get(label)))

    def _add(self, name: str, label: str, choices: dict[str, str], initial: str | None) -> forms.BoundField:
        self.fields[name] = forms.ChoiceField(
            label=label, choices=list(choices.items()), initial=initial or "", show_hidden_initial=True
        )
        return self[name]


class WhoseForm(forms.Form):
    whose = forms.ChoiceField(
        label="Whose labels are they?",
        choices=list(WHOSE.items()),
        widget=forms.RadioSelect,
        error_messages={"required": "Say whose labels these are."},
    )
    name = forms.CharField(label="Name of the rater or system", max_length=100, required=False)

    def __init__(self, study: Study, found: formats.Preview, data: Any = None, chosen: Any = None) -> None:
        # A file with labels gets no default answer, so that they are never dropped or made gold by accident.
        guess = "raters" if found.raters else None if found.summary.mentions or found.summary.labelled else "notes"
        initial = chosen or {"whose": guess, "take_attributes": not study.documents.exists()}
        super().__init__(data, initial=initial, use_required_attribute=False)
        lacking = [name for name in study.attributes if name not in found.summary.labelled]
        if lacking and found.summary.labelled:
            self.fields["take_attributes"] = forms.BooleanField(
                label=f"Stop asking for {' and '.join(lacking)}, which this file has no labels for",
                required=False,
                help_text="Otherwise an adjudicator must add that to every mention. The Design page can change it.",
            )
        if not found.raters and found.complete:
            choices = [choice for choice in WHOSE.items() if choice[0] != "raters"]
            self.fields["whose"].choices = choices  # type: ignore[attr-defined]

    def layer(self) -> Layer:
        whose, name = self.cleaned_data["whose"], self.cleaned_data["name"]
        if whose not in ("rater", "run"):
            return Layer(LayerKind.RATER if whose == "raters" else LayerKind(whose))
        if not name:
            raise InputError(f"Give the name of the {'rater' if whose == 'rater' else 'system'}.")
        return Layer.parse(f"{whose}:{name}")


class CorrectionForm(forms.Form):
    group_by = forms.ChoiceField(label="Group the notes by", required=False)
    afresh = forms.BooleanField(
        label="Split afresh, to keep the test part at its full size",
        required=False,
        help_text="This moves some notes from the development part to the test part, but none that this study's pilot, "
        "rule sets or models have used. Leave it off if you have tuned a system elsewhere on the development part.",
    )

    def __init__(self, study: Study, fields: Iterable[str], data: Any) -> None:
        super().__init__(data)
        names = dict.fromkeys([study.group_by, *sorted({*metadata_fields(study), *fields})])
        self.fields["group_by"].choices = [(name, name) for name in names]  # type: ignore[attr-defined]


class TakingBackForm(forms.Form):
    undo = forms.IntegerField(min_value=0, max_value=2**63 - 1, required=False)
    run = forms.CharField(required=False)


class UploadForm(forms.Form):
    file = FilesField(
        label="Files of notes or labels to add",
        help_text="Text or Word files, a zip of them, a spreadsheet, or another tool's export. "
        "You will see how they are read before anything is imported.",
    )
