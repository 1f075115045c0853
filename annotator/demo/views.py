from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_POST

from annotator.demo.loading import load_demo
from annotator.studies.access import require_creator
from annotator.studies.web import user_of


@require_POST
def demo(request: HttpRequest) -> HttpResponse:
    return redirect("study", load_demo(require_creator(user_of(request))).slug)
