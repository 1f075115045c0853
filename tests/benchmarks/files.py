"""Time every file format in both directions, and `python -m assertion label`. Needs Linux or macOS.

Usage: python tests/benchmarks/files.py NOTES.jsonl [--notes 100000] [--formats csv brat ...] [--skip-label]

The notes' text is cut into pieces of 3 kB, each with 5 labelled mentions, and repeated under new ids.
Each step is a process of its own, so its peak memory is its own.
"""

import argparse
import filecmp
import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from itertools import cycle, islice
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
sys.path.insert(0, str(ROOT))

from assertion import Document, Mention  # noqa: E402
from assertion.formats import FORMATS, read, write  # noqa: E402

NOTE_CHARACTERS = 3_000
MENTIONS = 5


def notes(corpus, count):
    text = "\n".join(document.text for document in read(corpus))
    pieces = []
    for start in range(0, len(text) - NOTE_CHARACTERS, NOTE_CHARACTERS):
        piece = text[start : start + NOTE_CHARACTERS]
        words = islice(re.finditer(r"\w{6,}", piece), 0, MENTIONS * 20, 20)
        pieces.append((piece, [Mention(*word.span(), "present", "recent", "patient") for word in words]))
    for number, (piece, mentions) in enumerate(islice(cycle(pieces), count), 1):
        yield Document(str(number), f"{piece} {number}", {"patient": str(number // 3)}, mentions)


def run(*arguments):
    """Wall seconds, CPU seconds with the workers', and the largest process's peak MB."""
    began = time.perf_counter()
    command = [sys.executable, "-m", "assertion", *map(str, arguments)]
    with subprocess.Popen(command, cwd=ROOT, stderr=subprocess.PIPE, text=True) as process:
        said = process.stderr.read()
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(said)
    megabytes = usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
    return time.perf_counter() - began, usage.ru_utime + usage.ru_stime, megabytes


def show(name, figures, more=""):
    print(f"{name:24}{figures[0]:7.1f} s {figures[1]:7.1f} s CPU {figures[2]:6.0f} MB  {more}", flush=True)


def time_formats(folder, source, formats):
    for name in formats:
        path = folder / f"{name}{FORMATS[name].suffix}"
        show(f"jsonl to {name}", run("convert", source, "--to", name, "-o", path))
        if name not in ("jsonl", "omop"):
            show(f"{name} to jsonl", run("convert", path, "-o", os.devnull))
        path.unlink()


def time_label(folder, corpus, count):
    one, bare = folder / "one.jsonl", folder / "bare.jsonl"
    write([Document("1", "No fever.")], one)
    starts = [run("label", one, "-o", os.devnull)[0] for _ in range(7)]
    print(f"label starts in {statistics.median(starts):.2f} s")
    write((replace(note, mentions=None) for note in notes(corpus, count)), bare)
    seconds = []
    for jobs in 1, 2:
        figures = run("label", bare, "-o", folder / f"{jobs}.jsonl", "--jobs", jobs)
        seconds.append(figures[0])
        show(f"label --jobs {jobs}", figures, f"{count * NOTE_CHARACTERS / figures[0]:,.0f} characters a second")
    same = filecmp.cmp(folder / "1.jsonl", folder / "2.jsonl", shallow=False)
    print(f"2 jobs are {seconds[0] / seconds[1]:.2f} times as fast; identical output: {same}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--notes", type=int, default=20_000)
    parser.add_argument("--formats", nargs="*", default=[name for name, each in FORMATS.items() if each.can_write])
    parser.add_argument("--skip-label", action="store_true")
    args = parser.parse_args()
    print(f"{args.notes:,} notes; load {os.getloadavg()[0]:.1f}")
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        if args.formats:
            write(notes(args.corpus, args.notes), folder / "notes.jsonl")
            time_formats(folder, folder / "notes.jsonl", args.formats)
        if not args.skip_label:
            time_label(folder, args.corpus, args.notes)


if __name__ == "__main__":
    main()
