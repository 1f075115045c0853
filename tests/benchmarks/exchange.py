"""Time and memory of the study commands that move notes in and out, each as its own process.

python tests/benchmarks/exchange.py SENTENCES.jsonl NOTES.jsonl [--sentences 10000] [--notes 100000]

SENTENCES has labelled mentions, and NOTES whole notes. Both are repeated as needed, the notes at 3 kB each.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from itertools import cycle, islice
from pathlib import Path

MANAGE = Path(__file__).parents[2] / "manage.py"
NOTE_CHARACTERS = 3_000


def write_corpus(path, records, count):
    with path.open("w") as file:
        for number, record in enumerate(islice(cycle(records), count)):
            print(json.dumps({**record, "id": str(number), "meta": {"patient": number // 5}}), file=file)
    return path


def as_quotes(record):
    quotes = [{"text": record["text"][m["start"] : m["end"]], "status": m["status"]} for m in record["mentions"]]
    return {"id": record["id"], "mentions": quotes}


def run(folder, title, *arguments):
    started = time.perf_counter()
    command = [sys.executable, MANAGE, *map(str, arguments)]
    process = subprocess.Popen(
        command, env={**os.environ, "PERTINENT_DATA": str(folder / "data")}, stdout=subprocess.DEVNULL
    )
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{title} failed")
    seconds, cpu = time.perf_counter() - started, usage.ru_utime + usage.ru_stime
    print(f"{title:52} {seconds:7.2f} s {cpu:7.2f} s of CPU {usage.ru_maxrss / 1024:5.0f} MB", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", nargs=2, type=Path)
    parser.add_argument("--sentences", type=int, default=10_000)
    parser.add_argument("--notes", type=int, default=100_000)
    args = parser.parse_args()
    labelled, whole = ([json.loads(line) for line in path.open()] for path in args.corpora)
    with tempfile.TemporaryDirectory() as scratch:
        folder, out = Path(scratch), Path(scratch, "out")
        run(
            folder,
            "make the database, and import one sentence",
            "ingest",
            "one",
            write_corpus(folder / "1.jsonl", labelled, 1),
        )
        run(folder, "start-up: export one sentence", "export", "one", "--layer=notes", "--output", out)

        if count := args.sentences:
            gold = write_corpus(folder / "gold.jsonl", labelled, count)
            texts = write_corpus(folder / "texts.jsonl", [{"text": each["text"]} for each in labelled], count)
            run(folder, f"ingest {count:,} sentences, finding mentions", "ingest", "found", texts)
            run(folder, "ingest them with their spans", "ingest", "spans", gold)
            run(folder, "ingest them as gold", "ingest", "gold", gold, "--gold")
            run(folder, "ingest them as a rater's", "ingest", "spans", gold, "--rater=ann")
            quotes = folder / "quotes.jsonl"
            quotes.write_text("".join(json.dumps(as_quotes(json.loads(line))) + "\n" for line in gold.open()))
            run(folder, "ingest them as a run, by ids and quotes alone", "ingest", "gold", quotes, "--run=quoted")
            run(folder, "undo the import that found mentions", "undo_import", "found", 2)
            for study, layer, format in [
                ("gold", "gold", "jsonl"),
                ("gold", "gold", "csv"),
                ("spans", "rater:ann", "jsonl"),
                ("spans", "run:pertinent", "jsonl"),
                ("spans", "run:negex", "jsonl"),
            ]:
                run(
                    folder,
                    f"export {layer} as {format}",
                    "export",
                    study,
                    "--layer",
                    layer,
                    "--format",
                    format,
                    "--output",
                    out,
                )

        if count := args.notes:
            joined = "\n\n".join(each["text"] for each in whole)
            pieces = [
                {"text": joined[start : start + NOTE_CHARACTERS]} for start in range(0, len(joined), NOTE_CHARACTERS)
            ]
            run(
                folder,
                f"ingest {count:,} notes",
                "ingest",
                "notes",
                write_corpus(folder / "notes.jsonl", pieces[:-1], count),
            )
            run(folder, "export run:pertinent as jsonl", "export", "notes", "--layer=run:pertinent", "--output", out)
            run(folder, "export_archive", "export_archive", "notes", out)
            run(folder, "import_archive", "import_archive", out, "--name=copy")
            run(folder, "delete the copy", "delete", "copy", "--yes")


if __name__ == "__main__":
    main()
