from django import template
from django.conf import settings

from annotator.common.storage import free_space

register = template.Library()

COPIES = 3  # an upload lies on the disk as waitress's buffer, as Django's file, and as the job's


@register.inclusion_tag("common/uploading.html")
def uploading_script() -> dict[str, int]:
    """For a page with a file field: the script that explains the limits before anything is sent."""
    return {
        "most_files": settings.DATA_UPLOAD_MAX_NUMBER_FILES,
        "most_bytes": settings.MAX_UPLOAD_SIZE,
        "room": free_space() // COPIES,
    }
