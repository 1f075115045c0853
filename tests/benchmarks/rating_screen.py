"""Time the rating screen in Chromium and its API over HTTP, on a real server; count keys and script bytes.

    python -m tests.benchmarks.rating_screen SENTENCES.jsonl [--sentences 10000] [--only api|screen] [--wide]

SENTENCES.jsonl is in the exchange format, with mentions. A key's time runs from its event to the end of the frame that
shows its effect, so it includes up to 17 ms of waiting for that frame. Each request makes a new connection.
With --wide the studies have ten attributes and a list of twenty concepts.
"""

import argparse
import itertools
import json
import os
import shutil
import statistics
import tempfile
import time
from pathlib import Path

import psutil
import requests
from playwright.sync_api import expect, sync_playwright

from tests.servers import Server

SAMPLES = 200
PASSWORD = "a benchmark's password"
USUAL = {"status": "present", "temporality": "recent", "experiencer": "patient"}
TERMS = ["fever", "chest pain", "cough", "edema", "asthma", "nausea", "anemia", "rash"]
OWN = dict.fromkeys((f"own{n}" for n in range(7)), "unstated")
FRAMES = ["At the visit today she denies any {} at all.", "Her mother had {} for many years, it seems."]

# Runs before the page's own listener. A message posted from a frame's callback arrives once that frame is painted.
STOPWATCH = """
window.timings = [];
addEventListener("keydown", (event) => {
  const before = document.getElementById("document").textContent;
  window.painted = new Promise((resolve) => requestAnimationFrame(() => {
    const { port1, port2 } = new MessageChannel();
    const moved = document.getElementById("document").textContent !== before;
    const waiting = document.getElementById("item").hidden;
    port1.onmessage = () => resolve(timings.push({ ms: performance.now() - event.timeStamp, moved, waiting }));
    port2.postMessage(0);
  }));
}, true);
"""


def report(name, milliseconds, remark=""):
    ordered = sorted(milliseconds)
    median, p95 = statistics.median(ordered), ordered[max(round(len(ordered) * 0.95) - 1, 0)]
    print(f"{name:46} median {median:6.1f} ms   p95 {p95:6.1f} ms   n {len(ordered):4} {remark}")


def long_note(name, separator):
    """1,000 mentions in a little over 50,000 characters."""
    pairs = itertools.islice(zip(itertools.cycle(FRAMES), itertools.cycle(TERMS)), 1000)
    return {"id": name, "text": separator.join(frame.format(term).ljust(50) for frame, term in pairs)}


def widen(server, name):
    schema, terms = server.folder / "schema.toml", server.folder / "terms.txt"
    schema.write_text(
        "".join(f'[attributes.{own}]\nvalues = ["unstated", "yes", "no"]\ndefault = "unstated"\n' for own in OWN)
    )
    terms.write_text("\n".join([*TERMS, *(f"malady {n}" for n in range(20 - len(TERMS)))]))
    server.command("design", name, "--schema", schema)
    server.command("vocabulary", name, terms)


def make_study(server, name, documents, wide):
    path = server.folder / f"{name}.jsonl"
    path.write_text("".join(json.dumps(document) + "\n" for document in documents), encoding="utf-8")
    server.command("ingest", name, path)
    if wide:
        widen(server, name)
    server.command("assign", name, "--rater", "ann")


def time_api(server, usual):
    headers = {"Authorization": f"Token {server.command('token', 'ann')}"}
    process = psutil.Process(server.process.pid)

    def call(times, method, path, body=None):
        began = time.perf_counter()
        response = requests.request(method, f"{server.url}/api/{path}", json=body, headers=headers)
        times.append((time.perf_counter() - began) * 1000)
        response.raise_for_status()
        return response.json()

    nexts, saves = [], []
    for turn in range(SAMPLES + 1):
        task = call(nexts, "GET", "studies/sentences/next/")[0]
        body = {"version": task["version"], "mentions": [usual | each for each in task["mentions"]], "done": True}
        call(saves, "PUT", f"tasks/{task['id']}/", body)
        if not turn:  # the first call loads the engine
            cpu = sum(process.cpu_times()[:2])
    cpu = (sum(process.cpu_times()[:2]) - cpu) / SAMPLES * 1000
    report("API: next tasks", nexts[1:])
    report("API: save and finish", saves[1:], f"(server CPU for the two: {cpu:.1f} ms)")

    task, saves = max(call([], "GET", "studies/long/next/"), key=lambda each: len(each["mentions"])), []
    mentions = [usual | {key: each[key] for key in ("start", "end", "text")} for each in task["mentions"]]
    version = task["version"]
    for count in [*range(950, 1000), 0]:
        body = {"version": version, "mentions": mentions[:count], "done": False}
        version = call(saves, "PUT", f"tasks/{task['id']}/", body)["version"]
    report("API: one more judgment of 1,000", saves[1:-1])


def press(page, keys, pause=60):
    """Press keys at the pace of a very quick hand, and return their timings."""
    for key in keys:
        page.keyboard.press(key)
        page.evaluate("painted")
        page.wait_for_timeout(pause)
    return page.evaluate("timings.splice(0)")


def time_sentences(page):
    page.goto("/studies/sentences/rate/")
    expect(page.locator("#note")).to_be_visible()
    sizes = page.evaluate(
        "performance.getEntriesByType('resource').filter((r) => r.name.endsWith('.js')).map((r) => r.decodedBodySize)"
    )
    print(f"Script: {sum(sizes) / 1000:.1f} kB in {len(sizes)} files, not compressed")
    timings, keys = [], {True: [], False: []}
    while sum(timing["moved"] for timing in timings) < SAMPLES / 2:
        aided = page.locator("#is-unaided").is_hidden()
        pressed = press(page, ["Space"] if aided else ["2", "Space"])
        keys[aided].append(len(pressed))
        timings += pressed
    waits = sum(timing["waiting"] for timing in timings)
    report("Screen: next item", [each["ms"] for each in timings if each["moved"]], f"(not yet fetched: {waits})")
    aided, unaided = (statistics.mean(keys[each]) for each in (True, False))
    print(f"Keys for a fixed mention, finishing included: {aided:.1f} with suggestions, {unaided:.1f} without")


def count_keys(page):
    """On an open item with suggestions. Each count is of keys whose effect is checked."""
    changing = press(page, ["3"])
    expect(page.locator(".labels.current.settled")).to_contain_text("ambiguous")
    page.locator("#note .line").first.dblclick(position={"x": 12, "y": 18})
    adding = press(page, ["a"])
    expect(page.locator("#place")).to_have_text("Mention 1 of 1,001")
    expect(page.locator(".labels.current")).to_have_text("present")
    print(f"Keys: {len(changing)} to change a label; {len(adding)} after selecting to add a pre-labelled mention")
    press(page, ["u", "u"])


def time_long_notes(page):
    page.goto("/studies/long/rate/")
    expect(page.locator("#note")).to_be_visible()
    keys = ["Space", "2", "Space", "5", "Space", "x", "u", "Space", "ArrowLeft", "ArrowRight", "Shift+ArrowRight"]
    keys += ["Space", "w", "ArrowRight", "ArrowRight", "ArrowRight", "a", "1", "Space"]
    openings, measured = [], set()
    for _ in range(5):
        shape = page.locator("#document").text_content().split("-")[0]
        if page.locator("#is-unaided").is_hidden() and shape not in measured:
            if not measured:
                count_keys(page)
            measured.add(shape)
            expect(page.locator("#place")).to_have_text("Mention 1 of 1,000")
            report(f"Screen: a key, 1,000 mentions in {shape}", [each["ms"] for each in press(page, keys * 5)])
        # Skip it, go back to it, and move on.
        openings.append(press(page, ["s", "3", "Enter", "b", "n"], pause=500)[-1]["ms"])
    report("Screen: next item, 50,000 characters", openings)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--sentences", type=int, default=10_000)
    parser.add_argument("--only", choices=["api", "screen"])
    parser.add_argument("--wide", action="store_true")
    args = parser.parse_args()
    corpus = [json.loads(line) for line in args.corpus.read_text(encoding="utf-8").splitlines()]
    if args.wide:  # a mention of no listed concept would ask its rater for one
        corpus = [each | {"mentions": [m | {"code": "fever"} for m in each["mentions"]]} for each in corpus]
    sentences = [each | {"id": f"s{n}"} for n, each in zip(range(args.sentences), itertools.cycle(corpus))]
    shapes = {"lines": "\n", "one paragraph": " "}
    notes = [long_note(f"{shape}-{n}", separator) for n in range(3) for shape, separator in shapes.items()]

    with tempfile.TemporaryDirectory() as folder, Server(folder) as server, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=os.environ.get("CHROMIUM") or shutil.which("chromium"))
        page = browser.new_page(base_url=server.url, viewport={"width": 1280, "height": 800})
        page.goto(server.first_run_link)
        for name, value in {"username": "ann", "password1": PASSWORD, "password2": PASSWORD}.items():
            page.fill(f"[name={name}]", value)
        with page.expect_navigation():
            page.keyboard.press("Enter")
        make_study(server, "sentences", sentences, args.wide)
        make_study(server, "long", notes, args.wide)
        print(f"Load average {psutil.getloadavg()[0]:.1f}")
        if args.only != "screen":
            time_api(server, USUAL | OWN if args.wide else USUAL)
        if args.only != "api":
            page.add_init_script(STOPWATCH)
            time_sentences(page)
            if not args.wide:  # its keys mark words that are of no listed concept
                time_long_notes(page)


if __name__ == "__main__":
    main()
