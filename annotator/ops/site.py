"""The root of the addresses: every stage's routes, and the pages for when none of them can answer."""

from annotator.ops import errors
from annotator.urls import urlpatterns as urlpatterns

handler400 = errors.bad_request
handler403 = errors.forbidden
handler404 = errors.not_found
handler500 = errors.server_error
