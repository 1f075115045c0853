from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from annotator.studies.access import Access, Right, studies_of
from annotator.studies.web import study_page, study_view, user_of


def home(request: HttpRequest) -> HttpResponse:
    return render(request, "overview/home.html", {"studies": studies_of(user_of(request))})


@study_view(Right.ENTER, methods=("GET",))
def overview(request: HttpRequest, access: Access) -> HttpResponse:
    return study_page(request, access, "overview/study.html")
