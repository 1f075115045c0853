import pytest

from tests.benchmarks.crash import trial


@pytest.mark.process
def test_killing_the_server_and_the_worker_loses_and_doubles_nothing(new_server):
    figures, faults = trial([new_server()], raters=3, kills=2, notes=2000, items=600, longest_life=0)
    assert faults == []
    assert figures["times that a job was resumed"] >= 1
