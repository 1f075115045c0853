"""A real server's idle memory, the delay before a job starts, and save times with many raters.

python -m tests.benchmarks.serving [--raters 50] [--seconds 20] [--database-url URL_OF_AN_EMPTY_DATABASE]
"""

import argparse
import statistics
import tempfile
import time

from tests.benchmarks import load
from tests.servers import Server, wait_for

SETTLE_SECONDS = 6


def state_of(server, job):
    return load.query(server, f"SELECT state FROM annotator_job WHERE id = {job}")[0][0]


def print_memory(server, when):
    time.sleep(SETTLE_SECONDS)
    print(f"idle memory {when}: {server.memory() / 1e6:.0f} MB")


def time_import(server, token):
    content = load.notes("sentences", 10_000)
    began = time.perf_counter()
    job = load.start_import(server, token, content)
    queued = time.perf_counter()
    wait_for(lambda: state_of(server, job) != "queued")
    print(f"job started after: {time.perf_counter() - queued:.2f} s")
    wait_for(lambda: state_of(server, job) != "running")
    assert state_of(server, job) == "done"
    print(f"10,000 sentences imported in: {time.perf_counter() - began:.2f} s")


def time_saves(server, tokens, seconds, when):
    with load.rating([server], tokens, pause=1) as team:
        time.sleep(seconds)
    assert not [failure for rater in team for failure in rater.failures]
    times = [1000 * each for rater in team for each in rater.seconds]
    print(
        f"{len(times)} saves by {len(team)} raters {when}: median {statistics.median(times):.0f} ms, "
        f"95th percentile {statistics.quantiles(times, n=20)[-1]:.0f} ms, slowest {max(times):.0f} ms"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--raters", type=int, default=50)
    parser.add_argument("--seconds", type=int, default=20)
    parser.add_argument("--database-url", default="")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        server = Server(folder, DATABASE_URL=given.database_url)
        administrator, tokens = load.set_up_study(server, given.raters, given.raters * given.seconds * 2)
        with server:
            print_memory(server, "at the start")
            time_import(server, administrator)
            time_saves(server, tokens, given.seconds, "alone")
            job = load.start_import(server, administrator, load.notes("large", 30_000, sentences=20))
            time_saves(server, tokens, given.seconds // 2, "during an import")
            print(f"the import was then: {state_of(server, job)}")
            wait_for(lambda: state_of(server, job) == "done", seconds=600)
            print_memory(server, "after all that")


if __name__ == "__main__":
    main()
