"""`{% marked_text text mentions start end cues=True %}`, `{% chips mention %}` and `{% chip attribute value %}`."""

from django import template

from annotator.corpus import markup

register = template.Library()
register.simple_tag(markup.marked_text)
register.simple_tag(markup.chips)
register.simple_tag(markup.chip)
