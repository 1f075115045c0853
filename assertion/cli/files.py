"""What the commands that read one corpus and write another share."""

import argparse
import shutil
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TypeVar

from assertion.errors import InputError
from assertion.formats import Summary, add_read_arguments
from assertion.formats.common import unread
from assertion.formats.common.outputs import is_stream, remove_drafts
from assertion.formats.common.registry import WRITABLE

T = TypeVar("T")
# Several formats end in .json or .zip, so those suffixes tell nothing.
BY_SUFFIX = {
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".csv": "csv",
    ".tsv": "tsv",
    ".xlsx": "xlsx",
    ".xml": "bioc",
    ".parquet": "parquet",
}


def add_file_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("input", metavar="IN", help="a file, folder or zip; - is standard input")
    parser.add_argument("-o", "--output", required=True, metavar="OUT", help="- is standard output")
    purpose = f"the output's format, if its suffix doesn't tell: {', '.join(WRITABLE)}"
    parser.add_argument("--to", choices=WRITABLE, metavar="FORMAT", help=purpose)
    add_read_arguments(parser)


def output_format(args: argparse.Namespace) -> str | None:
    if args.to:
        return str(args.to)
    if is_stream(args.output):
        return "jsonl"
    suffix = Path(args.output).suffix.lower()
    if suffix in (".zip", ".docx", ".xmi", *unread.BY_SUFFIX):
        raise InputError(f"name the output's format with --to: {', '.join(WRITABLE)}", args.output)
    return BY_SUFFIX.get(suffix)


def prepare_output(output: str, *inputs: str | None) -> None:
    """Clear up after a killed run. Refuse an output that would replace an input, or a file in an input folder."""
    target = Path(output)
    remove_drafts(target)
    if is_stream(target) or not target.exists():
        return
    for path in (Path(name) for name in inputs if name and Path(name).exists()):
        if target.samefile(path) or path.resolve() in target.resolve().parents:
            raise InputError("the output would overwrite an input; give it another name or place", output)


def with_progress(stream: Iterable[T], summary: Summary) -> Iterator[T]:
    """Show a bar on a terminal while the summary's input is read."""
    if not sys.stderr.isatty():
        yield from stream
        return
    from tqdm import tqdm

    tqdm.monitor_interval = 0  # its thread would be running when the workers fork
    layout = "{percentage:3.0f}% |{bar}| {desc} [{elapsed}<{remaining}]"
    # Left to itself, tqdm draws nothing on a terminal that reports no size, as a container's may.
    columns, rows = shutil.get_terminal_size()
    with tqdm(total=1.0, bar_format=layout, miniters=0, ncols=columns - 1, nrows=rows) as bar:
        for item in stream:
            bar.set_description_str(f"{summary.documents:,} documents", refresh=False)
            bar.update(max(0.0, summary.progress - bar.n))
            yield item
        bar.n = 1.0


def report(headline: str, *summaries: Summary) -> None:
    """Print to standard error, since the output itself may be going to standard output."""
    print(headline, *(f"  {note}" for summary in summaries for note in summary.notes), sep="\n", file=sys.stderr)


def totals(summary: Summary) -> str:
    counts = {"document": summary.documents, "mention": summary.mentions}
    return " and ".join(f"{count:,} {noun}{'s' * (count != 1)}" for noun, count in counts.items())
