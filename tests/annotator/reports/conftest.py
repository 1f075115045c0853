import pytest

from annotator.demo.loading import load_demo
from annotator.studies.access import Access


@pytest.fixture
def demo(lead):
    """The lead's access to the demo, whose simulated raters have left every kind of figure something to show."""
    return Access(load_demo(lead), lead)
