from django import template
from django.conf import settings

from annotator.common.storage import UPLOAD_COPIES, free_space

register = template.Library()


@register.inclusion_tag("common/uploading.html")
def uploading_script() -> dict[str, int]:
    """For a page with a file field: the script that explains the limits before anything is sent."""
    return {
        "most_files": settings.DATA_UPLOAD_MAX_NUMBER_FILES,
        "most_bytes": settings.MAX_UPLOAD_SIZE,
        "room": free_space() // UPLOAD_COPIES,
    }
