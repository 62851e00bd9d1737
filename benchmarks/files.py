"""The file workloads, run in turn under each wrapper."""

import functools
import math
import statistics
import subprocess
import time

from timing import heading, in_turn, ms, row
from workloads import WORKLOADS
from wrappers import PEERS

_TIMED = """mkdir -p $TMPDIR; start=$EPOCHREALTIME
({run}) >{output} || {{ tail {output} >&2; exit 1; }}
echo "$start $EPOCHREALTIME"
"""


def timed(box, wrapper, run):
    """Seconds inside the wrapper, and in all. Not a number if it failed."""
    (box.project / "timed.sh").write_text(_TIMED.format(run=run, output=box.project / "output"))
    start = time.perf_counter()
    done = subprocess.run(
        [*wrapper, "bash", "timed.sh"],
        cwd=box.project,
        env=box.env,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
    )
    whole = time.perf_counter() - start
    if "stopline: refused" in done.stderr or (done.returncode and (not wrapper or "run" in wrapper)):
        raise RuntimeError(f"{run} failed:\n{done.stderr}")
    if done.returncode:
        return math.nan, math.nan
    began, ended = map(float, done.stdout.split()[-2:])
    return ended - began, whole


def medians(box, wrappers, run, rounds, reset=""):
    samples = {name: [] for name in wrappers}
    for number in range(rounds + 1):
        for name, wrapper in wrappers.items():
            if name not in PEERS or number % 3 == 1:  # They take most of the time, so they run in every third round.
                box.setup(reset or ":")
                taken = timed(box, wrapper, run)
                samples[name] += [taken] if number else []  # The first round only warms the caches.
    return {name: [statistics.median(part) for part in zip(*taken, strict=True)] for name, taken in samples.items()}


def prepare(box, workload):
    if not (prepared := box.root / f"prepared {workload.name}").exists():
        box.setup(workload.prepare)
        prepared.touch()


def start_times(box, wrappers, rounds):
    def start(wrapper):
        streams = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
        subprocess.run([*wrapper, "true"], cwd=box.project, env=box.env, check=True, **streams)

    return in_turn([functools.partial(start, wrapper) for wrapper in wrappers.values()], rounds)


def report(box, wrappers, rounds, wanted):
    if not any(wanted(name) for name in ("start", *(each.name for each in WORKLOADS))):
        return
    others = list(wrappers)[1:]
    heading("Workload", "Bare", *others, "Stopline, with start and exit")
    for workload in (each for each in WORKLOADS if wanted(each.name)):
        prepare(box, workload)
        found = medians(box, wrappers, workload.run, rounds, workload.reset)
        bare = found["bare"][0]
        ratios = ["failed" if math.isnan(found[name][0]) else f"{found[name][0] / bare:.2f}" for name in others]
        row(workload.name, ms(bare), *ratios, f"{found['Stopline'][1] / found['bare'][1]:.2f}")
    if wanted("start"):
        bare, *starts = start_times(box, wrappers, rounds * 3)
        row("start and exit", "", *(ms(each - bare) for each in starts), "")
