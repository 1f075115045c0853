from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe


@require_safe
def api_docs_page(request: HttpRequest) -> HttpResponse:
    return render(request, "server/api_docs.html")
