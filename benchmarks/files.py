"""The file workloads, run in turn under each wrapper."""

import math
import statistics
import subprocess
import time

from workloads import WORKLOADS

_TIMED = """mkdir -p $TMPDIR; start=$EPOCHREALTIME
({run}) >{output} || {{ tail {output} >&2; exit 1; }}
echo "$start $EPOCHREALTIME"
"""


def in_turn(actions, rounds):
    """The median seconds of each action. They take turns, so that other load falls on all alike."""
    samples = [[] for _ in actions]
    for _ in range(rounds + 1):
        for taken, action in zip(samples, actions, strict=True):
            start = time.perf_counter()
            action()
            taken.append(time.perf_counter() - start)
    return [statistics.median(taken[1:]) for taken in samples]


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
        raise SystemExit(f"{run} failed:\n{done.stderr}")
    if done.returncode:
        return math.nan, math.nan
    began, ended = map(float, done.stdout.split()[-2:])
    return ended - began, whole


def medians(box, wrappers, run, rounds, reset=""):
    samples = {name: [] for name in wrappers}
    for _ in range(rounds + 1):
        for name, wrapper in wrappers.items():
            box.setup(reset or ":")
            samples[name].append(timed(box, wrapper, run))
    # The first round only warms the caches.
    return {name: [statistics.median(part) for part in zip(*taken[1:], strict=True)] for name, taken in samples.items()}


def report(box, wrappers, rounds, wanted):
    if not any(wanted(name) for name in ("start", *(each.name for each in WORKLOADS))):
        return
    others = list(wrappers)[1:]
    print(f"| Workload | Bare | Goal | {' | '.join(others)} | Stopline, with start and exit |")
    print("|---" * (len(others) + 4) + "|")
    for workload in (each for each in WORKLOADS if wanted(each.name)):
        if not (prepared := box.root / f"prepared {workload.name}").exists():
            box.setup(workload.prepare)
            prepared.touch()
        found = medians(box, wrappers, workload.run, rounds, workload.reset)
        bare = found["bare"][0]
        ratios = ["failed" if math.isnan(found[name][0]) else f"{found[name][0] / bare:.2f}" for name in others]
        whole = found["Stopline"][1] / found["bare"][1]
        print(
            f"| {workload.name} | {bare * 1000:,.0f} ms | {workload.bound} | {' | '.join(ratios)} | {whole:.2f} |",
            flush=True,
        )
    if wanted("start"):
        found = medians(box, wrappers, "true", rounds * 3)
        starts = " | ".join(f"{(found[name][1] - found['bare'][1]) * 1000:.0f} ms" for name in others)
        print(f"| start and exit | | half of sandbox-runtime | {starts} | |")
