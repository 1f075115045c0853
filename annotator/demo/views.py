from django.http import FileResponse, HttpRequest, HttpResponseBase
from django.shortcuts import redirect
from django.views.decorators.http import require_POST

from annotator.demo.loading import load_demo
from annotator.demo.patients import sample_zip
from annotator.studies.access import require_creator
from annotator.studies.web import user_of


@require_POST
def demo(request: HttpRequest) -> HttpResponseBase:
    lead, kind = require_creator(user_of(request)), request.POST.get("kind", "")
    if kind == "files":
        return FileResponse(sample_zip(), as_attachment=True, filename="pertinent-sample.zip")
    return redirect("study", load_demo(lead, kind).slug)
