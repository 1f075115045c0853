"""Time every file format in both directions, and `python -m assertion label`. Needs Linux or macOS.

Usage: python tests/benchmarks/files.py NOTES.jsonl [--notes 100000] [--formats csv brat ...] [--skip-label]

The notes' text is cut into pieces of 3 kB, each with 5 labelled mentions, and repeated under new ids.
Each step is a process of its own, so its peak memory is its own.
"""

import argparse
import filecmp
import json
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
from xml.sax.saxutils import escape, quoteattr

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


def as_i2b2(note):
    def position(offset):
        before = note.text[: offset + 1].split("\n")
        return f"{len(before)}:{len(before[-1].split()) - 1}"

    starts = (max(note.text.rfind(space, 0, m.start) for space in " \n\t\r\xa0") + 1 for m in note.mentions)
    words = [re.compile(r"\S+").match(note.text, start) for start in starts]
    lines = (
        f'c="{w[0].lower()}" {position(w.start())} {position(w.start())}||t="problem"||a="absent"\n' for w in words
    )
    return {f"{note.id}.txt": note.text, f"{note.id}.ast": "".join(lines)}


def as_inception(note):
    spaces = 'xmlns:xmi="http://www.omg.org/XMI" xmlns:cas="http:///uima/cas.ecore" xmlns:c="http:///custom.ecore"'
    # The tool lists every token, and those are most of a file.
    spans = [("Token", *word.span(), "") for word in re.finditer(r"\S+", note.text)]
    spans += [("Finding", *m.span, 'assertion="absent"') for m in note.mentions]
    body = "".join(
        f'<c:{t} xmi:id="{n}" sofa="1" begin="{a}" end="{b}" {x}/>' for n, (t, a, b, x) in enumerate(spans, 2)
    )
    members = " ".join(map(str, range(2, len(spans) + 2)))
    body += f'<cas:Sofa xmi:id="1" sofaString={quoteattr(note.text)}/><cas:View sofa="1" members="{members}"/>'
    return {f"annotation/{note.id}.txt/ann.xmi": f"<xmi:XMI {spaces}>{body}</xmi:XMI>"}


def as_medtator(note):
    tags = (
        f'<AE spans="{m.start}~{m.end}" text="{note.text[m.start : m.end]}" certainty="negated"/>'
        for m in note.mentions
    )
    return {f"{note.id}.txt.xml": f"<TASK><TEXT>{escape(note.text)}</TEXT><TAGS>{''.join(tags)}</TAGS></TASK>"}


def as_doccano(note):
    record = {"id": note.id, "text": note.text, "label": [[*m.span, "absent"] for m in note.mentions]}
    return {"all.jsonl": json.dumps(record) + "\n"}


def as_pubtator(note):
    text = re.sub(r"\s", " ", note.text)
    lines = (f"{note.id}\t{m.start}\t{m.end}\t{text[m.start : m.end]}\tDisease\tD1\n" for m in note.mentions)
    return {"corpus.txt": f"{note.id}|t|{text}\n{''.join(lines)}\n"}


# The formats that are read but not written: each gives what a note adds to which files.
READ_ONLY = {
    "i2b2": as_i2b2,
    "inception": as_inception,
    "medtator": as_medtator,
    "doccano": as_doccano,
    "pubtator": as_pubtator,
}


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
        if name in READ_ONLY:
            for note in read(source):
                for file, text in READ_ONLY[name](note).items():
                    (folder / name / file).parent.mkdir(parents=True, exist_ok=True)
                    with (folder / name / file).open("a", encoding="utf-8", newline="") as stream:
                        stream.write(text)
            show(f"{name} to jsonl", run("convert", folder / name, "-o", os.devnull))
            continue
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
    writable = [name for name, each in FORMATS.items() if each.can_write]
    parser.add_argument("--formats", nargs="*", default=[*writable, *READ_ONLY])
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
