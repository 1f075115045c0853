"""`{% marked_text text mentions start end cues=True %}` and `{% chips mention %}`."""

from django import template

from annotator.corpus import markup

register = template.Library()
register.simple_tag(markup.marked_text)
register.simple_tag(markup.chips)
