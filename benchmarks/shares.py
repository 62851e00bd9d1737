"""Whose time a workload takes, the kernel's or Python's, and what follows from that for a machine with 32 cores."""

import contextlib
import re
import subprocess
import time
from typing import NamedTuple

import psutil
from files import prepare
from harness import STOPLINE
from supervisor_cost import supervisor_of
from timing import heading, ms, row
from workloads import WORKLOADS
from wrappers import PROBE

from stopline.broker.launch import MAX_WORKERS

SERIAL = ("untar", "git checkout", "300 execs", "Python imports")
BUILDS = ("make", "cargo")
CORES = 32
# Each call takes the listener's mutex when it is queued, received, answered and woken, and twice more for a descriptor.
_LOCKINGS_PER_CALL = 6
_SECONDS_SAMPLED = 1.5  # The kernel tells user time from its own by sampling, a few hundred times a second.


class Costs(NamedTuple):
    """Seconds for one run."""

    elapsed: float
    workload: float  # processor time, as are the rest
    python: float  # in the workers
    kernel: float  # likewise
    control: float


@contextlib.contextmanager
def shell(box, wrapper):
    """Yields a function that runs a line in it, and gives the clock and the processor times so far."""
    options = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL, "text": True}
    with subprocess.Popen([*wrapper, "bash"], cwd=box.project, env=box.env, **options) as child:

        def run(line):
            print(f"({line}) </dev/null >/dev/null && echo $$ || echo failed", file=child.stdin, flush=True)
            bash, now = psutil.Process(int(child.stdout.readline())), time.perf_counter()
            control, *others = [each.cpu_times() for each in supervisor_of(child.pid)] if wrapper else [(0, 0)]
            workers = (sum(each[mode] for each in others) for mode in (0, 1))
            return Costs(now, sum(bash.cpu_times()[:4]), *workers, sum(control[:2]))

        yield run


def costs(box, wrapper, workload):
    total, runs = [0] * len(Costs._fields), 0
    while total[0] < _SECONDS_SAMPLED:
        # A session of its own each time, since it costs less to replace the files that a session has made.
        box.setup(workload.reset or ":")
        with shell(box, wrapper) as run:
            before, started = run(":"), time.perf_counter()
            used = zip(total, before._replace(elapsed=started), run(workload.run), strict=True)
        total, runs = [so_far + end - start for so_far, start, end in used], runs + 1
    return Costs(*(each / runs for each in total))


def measured(box, words):
    for workload in WORKLOADS:
        if workload.name.startswith(words):
            prepare(box, workload)
            yield workload, costs(box, [], workload), costs(box, [STOPLINE, "run", "--"], workload)


def calls_of(box, workload):
    box.setup(workload.reset or ":")
    probed = subprocess.run(
        [*PROBE, "bash", "-c", workload.run], cwd=box.project, env=box.env, capture_output=True, text=True, check=True
    )
    return int(re.search(r"(\d+) calls$", probed.stderr)[1])


def kernel(box, _):
    heading("Workload", "Trapped calls", "Stopline", "Python in the workers", "Stopline without that")
    for workload, bare, guarded in measured(box, SERIAL):
        ratios = [f"{each / bare.elapsed:.2f}" for each in (guarded.elapsed, guarded.elapsed - guarded.python)]
        row(workload.name, f"{calls_of(box, workload):,}", ratios[0], ms(guarded.python), ratios[1])


def cores(box, _):
    """A build that could fill every core takes as long as the busiest of: all cores, the workers, and each lock."""
    heading("Build", "Bare", "Workers", "Control", "Listener's lock", f"On {CORES} cores", "Limited by")
    locking = float(subprocess.check_output([*PROBE, "--time-the-lock"]))
    for workload, bare, guarded in measured(box, BUILDS):
        workers, locked = guarded.python + guarded.kernel, calls_of(box, workload) * _LOCKINGS_PER_CALL * locking
        limits = {
            "the cores": (guarded.workload + workers + guarded.control) / CORES,
            f"the {MAX_WORKERS} workers": workers / MAX_WORKERS,
            "the control process": guarded.control,
            "the listener's lock": locked,
        }
        limit = max(limits, key=limits.get)
        times = map(ms, (bare.workload, workers, guarded.control, locked))
        row(workload.name, *times, f"{limits[limit] / (bare.workload / CORES):.2f}", limit)
