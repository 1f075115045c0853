"""The "Try it" page, and the API's docs."""

from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_http_methods, require_safe

from annotator.transfer.trial import DESCRIPTIONS, MAX_CHARACTERS, compare_algorithms
from annotator.transfer.viewing import reason
from assertion import ATTRIBUTES, InputError

EXAMPLE = """\
She denies fever, chills, night sweats, weight loss or hemoptysis, but has a cough.
Pneumonia cannot be excluded. No change in her back pain.
Her mother had breast cancer.

PAST MEDICAL HISTORY:
Asthma, gout.

Return if chest pain develops."""


class TrialForm(forms.Form):
    # No maxlength, with which a browser would cut a long note short unseen; no spellcheck, which may send it away.
    text = forms.CharField(
        label="Note",
        initial=EXAMPLE,
        help_text=f"Up to {MAX_CHARACTERS:,} characters. It stays on this server, and is neither stored nor logged.",
        widget=forms.Textarea({"rows": 9, "spellcheck": "false", "autocomplete": "off"}),
    )


@require_http_methods(["GET", "POST"])
def try_page(request: HttpRequest) -> HttpResponse:
    form = TrialForm(request.POST if request.method == "POST" else None)
    if form.is_valid():
        text = form.cleaned_data["text"].replace("\r\n", "\n")
        try:
            results = compare_algorithms(text)
        except InputError as error:
            form.add_error("text", str(error))
        else:
            rows = [
                {
                    "words": text[each[0].start : each[0].end],
                    "code": each[0].code,
                    "verdicts": [(mention, reason(text, mention)) for mention in each],
                    "differ": any(len({getattr(m, name) for m in each} - {None}) > 1 for name in ATTRIBUTES),
                }
                for each in zip(*results.values(), strict=True)
            ]
            columns = [(name, DESCRIPTIONS[name], mentions) for name, mentions in results.items()]
            return render(request, "transfer/try.html", {"form": form, "text": text, "rows": rows, "columns": columns})
    return render(request, "transfer/try.html", {"form": form})


@require_safe
def api_docs_page(request: HttpRequest) -> HttpResponse:
    return render(request, "transfer/api_docs.html")
