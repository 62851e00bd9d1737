"""Whose time a workload takes, the kernel's or Python's, and what follows from that for a machine with 32 cores."""

import contextlib
import re
import statistics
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
_SETTLING_SECONDS = 0.4  # for what the control process loads once
_SECONDS_SAMPLED = 2  # The kernel tells user time from its own by sampling, a few hundred times a second.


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


def one_run(box, wrapper, workload):
    """In a session of its own, since it costs less to replace the files that a session has made."""
    box.setup(workload.reset or ":")
    with shell(box, wrapper) as run:
        before = run(f"sleep {_SETTLING_SECONDS}")._replace(elapsed=time.perf_counter())
        return [end - start for start, end in zip(before, run(workload.run), strict=True)]


def measured(box, words):
    """Each workload whose name starts so, with its mean costs bare and guarded."""
    for workload in (each for each in WORKLOADS if each.name.startswith(words)):
        prepare(box, workload)
        pairs = []
        while sum(guarded[0] for _, guarded in pairs) < _SECONDS_SAMPLED:
            pairs.append([one_run(box, wrapper, workload) for wrapper in ([], [STOPLINE, "run", "--"])])
        yield workload, *(Costs(*map(statistics.mean, zip(*runs, strict=True))) for runs in zip(*pairs, strict=True))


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
