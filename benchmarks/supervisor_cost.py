"""What the supervisor itself costs: its terminal, its memory, and how it scales with files and rules."""

import contextlib
import os
import pty
import statistics
import subprocess
import tempfile
import time

import psutil
from harness import STOPLINE, Box
from timing import heading, in_turn, ms, row

_OPENS = """
import os, sys, time
for line in sys.stdin:
    start = time.perf_counter()
    for number in range(int(line)):
        os.close(os.open(f"many/{number % 1000}.txt", os.O_RDONLY))
        if number % 100 == 0:
            os.close(os.open(name := f"new{number}", os.O_CREAT)); os.unlink(name)
    print((time.perf_counter() - start) / int(line), flush=True)
"""


def terminal(box, rounds):
    box.setup("test -e text || base64 /dev/urandom | head -c 100000000 > text")

    def show(*wrapper):
        child, master = pty.fork()
        if not child:
            os.chdir(box.project)
            os.execvpe((*wrapper, "cat")[0], [*wrapper, "cat", "text"], box.env)
        with contextlib.suppress(OSError):
            while os.read(master, 1 << 16):
                pass
        os.close(master)
        assert os.waitpid(child, 0)[1] == 0

    bare, guarded = in_turn([show, lambda: show(STOPLINE, "run", "--")], rounds)
    row("100 MB through the pty, start included", f"{guarded / bare:.2f} × bare")  # noqa: RUF001


@contextlib.contextmanager
def opener(box):
    """A session that makes as many calls as it is told to, and says how long each took."""
    box.setup("mkdir -p many; cd many; touch {0..999}.txt")
    line = [STOPLINE, "run", "--", "python3", "-c", _OPENS]
    options = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(line, cwd=box.project, env=box.env, **options) as session:

        def calls(count):
            print(count, file=session.stdin, flush=True)
            return float(session.stdout.readline())

        yield psutil.Process(session.pid), calls


def scale(rounds):
    with tempfile.TemporaryDirectory() as one, tempfile.TemporaryDirectory() as other:
        small, large = Box(one), Box(other)
        large.setup("for d in {1..100}; do mkdir d$d; (cd d$d; touch {1..1000}); done")
        starts = in_turn([lambda box=box: box.setup("stopline run -- true") for box in (small, large)], rounds * 3)
        row("Starting in a workspace of 100,000 files", f"{starts[1] / starts[0]:.2f} × a tiny one")  # noqa: RUF001
        shapes = ("d{}/**", "**/*.x{}", "many/name{}*", "~/other/{}/*.c")
        large.configure(
            "permission:\n  read:\n" + "".join(f"    '{shapes[n % 4].format(n)}': deny\n" for n in range(1000))
        )
        large.setup(
            "python3 -c 'from stopline.approval import grant_store, named_grants\n"
            'for n in range(1000): grant_store.save(named_grants.grant_for("read", f"/srv/{n}", always=True))\''
        )
        with opener(small) as (_, plain), opener(large) as (_, ruled):
            pairs = [(plain(5000), ruled(5000)) for _ in range(rounds * 2)]
        without, with_rules = (statistics.median(column) for column in zip(*pairs, strict=True))
        row("An allowed open with 1,000 rules and 1,000 grants", f"{with_rules / without:.2f} × with none")  # noqa: RUF001


def supervisor_of(control):
    """The control process first."""
    process = psutil.Process(control)
    return [each for each in (process, *process.children(recursive=True)) if each.name() == "stopline"]


def memory(box):
    with opener(box) as (control, calls):
        calls(250_000)  # By then the control process has loaded all that it will.
        ours = supervisor_of(control.pid)

        def megabytes():
            return sum(each.memory_full_info().pss for each in ours) / 1e6

        def cpu_seconds():
            return sum(sum(each.cpu_times()[:2]) for each in ours)

        first = megabytes()
        calls(500_000)
        row(f"Memory (PSS) of the supervisor's {len(ours)} processes", f"{first:.1f} MB")
        row("The same after 500,000 more calls", f"{megabytes():.1f} MB")
        time.sleep(1)
        before = cpu_seconds()
        time.sleep(3)
        row("Processor time in 3 idle seconds", ms(cpu_seconds() - before))


def report(box, rounds):
    heading("The supervisor", "Result")
    terminal(box, min(rounds, 3))
    scale(rounds)
    memory(box)
