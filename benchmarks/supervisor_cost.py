"""What the supervisor itself costs: its terminal, its memory, and how it scales with files and rules."""

import contextlib
import os
import pty
import statistics
import subprocess
import tempfile
import time

import psutil
from files import in_turn
from harness import STOPLINE, Box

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
    print(f"100 MB through the pty, start included: {bare:.2f} s bare, ratio {guarded / bare:.2f}")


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


def scale(_, rounds):
    with tempfile.TemporaryDirectory() as one, tempfile.TemporaryDirectory() as other:
        small, large = Box(one), Box(other)
        large.setup("for d in {1..500}; do mkdir d$d; (cd d$d; touch {1..1000}); done")
        starts = in_turn([lambda box=box: box.setup("stopline run -- true") for box in (small, large)], rounds * 3)
        print(f"start in a workspace of 500,000 files, against a tiny one: ratio {starts[1] / starts[0]:.2f}")
        shapes = ("d{}/**", "**/*.x{}", "many/name{}*", "~/other/{}/*.c")
        large.configure(
            "permission:\n  read:\n" + "".join(f"    '{shapes[n % 4].format(n)}': deny\n" for n in range(1000))
        )
        large.setup(
            "python3 -c 'from stopline.approval import naming, store\n"
            'for n in range(1000): store.save(naming.grant_for("read", f"/srv/{n}", always=True))\''
        )
        with opener(small) as (_, plain), opener(large) as (_, ruled):
            pairs = [(plain(20_000), ruled(20_000)) for _ in range(rounds * 2)]
        without, with_rules = (statistics.median(column) for column in zip(*pairs, strict=True))
        print(
            f"an allowed open: {without * 1e6:.0f} us; "
            f"with 1,000 rules and 1,000 grants, ratio {with_rules / without:.2f}"
        )


def memory(box, _):
    with opener(box) as (control, calls):
        calls(100_000)
        ours = [each for each in (control, *control.children(recursive=True)) if each.name() == "stopline"]

        def megabytes():
            return sum(each.memory_full_info().pss for each in ours) / 1e6

        def cpu_seconds():
            return sum(sum(each.cpu_times()[:2]) for each in ours)

        first = megabytes()
        calls(10_000_000)
        print(f"{len(ours)} processes: {first:.1f} MB (PSS), and {megabytes():.1f} MB after ten million calls")
        time.sleep(3)
        before = cpu_seconds()
        time.sleep(10)
        print(f"CPU while idle: {(cpu_seconds() - before) * 1000:.0f} ms in 10 s")
