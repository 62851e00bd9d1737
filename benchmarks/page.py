"""Times the page in Chromium: a real card's way there and back, and a log of a million records.

Run it as: make benchmark ONLY=page
"""

import contextlib
import os
import statistics
import tempfile
from pathlib import Path

from card_holder import holding, started
from harness import Box
from timing import heading, row
from web_page import chromium, serving

from stopline.audit.log import LOG_FILE, Log

CARDS = 10
RECORDS = 1_000_000

_READER = """
import sys, time
for path in sys.stdin:
    start = time.time()
    open(path.strip()).close()
    print(start * 1000, time.time() * 1000, flush=True)
"""
_STAMPS = """
new MutationObserver(() => (window.shown = Date.now())).observe(document.getElementById("cards"), { childList: true });
addEventListener("click", () => (window.clicked = Date.now()), true);
"""
_UNTIL_ROWS = """async ([selector, value, rows]) => {
    const start = performance.now(), control = document.querySelector(selector);
    if (value === null) control.click();
    else for (const type of ["input", "change"]) Object.assign(control, { value }).dispatchEvent(new Event(type));
    while (document.querySelectorAll(".entry").length !== rows) await new Promise((resolve) => setTimeout(resolve, 2));
    return performance.now() - start;
}"""


def time_cards(box, page):
    page.evaluate(_STAMPS)
    there, back = [], []
    with started(box, "run", "--wait", "30", "--", "python3", "-c", _READER) as session:
        for number in range(CARDS):
            (box.other / str(number)).touch()
            print(box.other / str(number), file=session.stdin, flush=True)
            page.wait_for_selector(".card")
            shown = page.evaluate("shown")
            page.click(".card .primary")
            called, returned = map(float, session.stdout.readline().split())
            there.append(shown - called)
            back.append(returned - page.evaluate("clicked"))
            page.wait_for_selector(".card", state="detached")
    for name, times in (("call to card", there), ("click to return", back)):
        row(name, f"{statistics.median(times):.0f} ms")


def time_log(box, page):
    with holding(box.project) as holder, contextlib.closing(Log(holder.info)) as log:
        card = holder.ask(target="/srv/data/NUMBER.txt")
        log.write({"event": "card", **card.as_json(), "verdict": "allow", "answer": "once"})
    path = Path(holder.info.folder, LOG_FILE)
    line = path.read_text().replace('"seq":1,', '"seq":NUMBER,')
    with path.open("w") as file:  # Copies of one record: the page does not check the chain.
        file.writelines(line.replace("NUMBER", str(number + 1)) for number in range(RECORDS))
    for name, *step in (
        ("open Permissions", "[data-view=permissions]", None, 100),
        ("show older", ".more", None, 200),
        ("a filter that matches nothing", "[aria-label=Answer]", "cancel", 0),
        ("clear it", "[aria-label=Answer]", "", 100),
        ("search for the oldest", "[type=search]", "data/1.txt", 1),
    ):
        row(f"{name}, among {RECORDS:,} records", f"{page.evaluate(_UNTIL_ROWS, step):.0f} ms")


def main():
    with tempfile.TemporaryDirectory() as root, chromium() as browser:
        box = Box(root)
        os.environ.update(HOME=str(box.home), XDG_STATE_HOME="")
        with serving(box) as web:
            page = browser.new_page()
            page.goto(web.link)
            page.wait_for_selector(".live")
            heading("On the page", "Time")
            time_cards(box, page)
            time_log(box, page)


if __name__ == "__main__":
    main()
