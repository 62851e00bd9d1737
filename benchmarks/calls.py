"""Where the time goes: what each kind of trapped call adds, and what the steps cost that a safe answer needs."""

import os
import subprocess
import sys
import timeit

from harness import STOPLINE
from timing import heading, row
from wrappers import PROBE

from stopline.kernel import files
from stopline.kernel.libc import AT_FDCWD
from stopline.state.shared_memory import NameLock
from stopline.undo.recorder import Recorder

_CALLS = {
    "open a file that is not there": "os.open(name + 'x', os.O_RDONLY)",
    "create a file": "os.close(os.open(name, os.O_WRONLY | os.O_CREAT | os.O_EXCL))",
    "open it for reading": "os.close(os.open(name, os.O_RDONLY))",
    "set the mode of a file being written": "os.fchmod(held, 0o644)",
    "delete a file": "os.unlink(name)",
}
_LOOPS = """
import os, sys, time
os.makedirs("calls", exist_ok=True)
held = os.open("calls/held", os.O_WRONLY | os.O_CREAT)
os.unlink("calls/held")
for statement in sys.argv[1:]:
    exec(f"def call(name):\\n try: {statement}\\n except FileNotFoundError: pass")
    samples = []
    for batch in range(20):
        start = time.perf_counter()
        for number in range(200):
            call(f"calls/{batch}-{number}")
        samples.append((time.perf_counter() - start) / 200)
    print(min(samples) * 1e6)
"""


def microseconds(box, wrapper, rounds):
    line = [*wrapper, sys.executable, "-c", _LOOPS, *_CALLS.values()]
    runs = [
        subprocess.check_output(line, cwd=box.project, env=box.env, stderr=subprocess.DEVNULL) for _ in range(rounds)
    ]
    return [min(map(float, column)) for column in zip(*(run.split() for run in runs), strict=True)]


def steps(box):
    own, status, recorder = os.getpid(), os.open("/proc/self/status", os.O_RDONLY), Recorder(str(box.root))
    folder, file = str(box.project / "src"), str(box.project / "src/app.py")
    names = NameLock()
    pin = files.open_how(os.O_PATH, 0, files.RESOLVE_NO_SYMLINKS)
    return {
        "reading the caller's umask, which only its `/proc` status gives": lambda: os.pread(status, 4096, 0),
        "naming the folder that a relative path starts at": lambda: os.readlink(f"/proc/{own}/cwd"),
        "pinning a folder": lambda: os.close(files.try_openat2(AT_FDCWD, folder, pin)),
        "a file's inode and birth time": lambda: files.identity(AT_FDCWD, file),
        "taking and leaving the lock on names": lambda: (names.take(alone=False), names.release()),
        "a line in undo's journal": lambda: recorder.removed(file),
    }


def report(box, rounds):
    heading("Call, in a tight loop", "Bare", "Added by Stopline", "Added by the empty probe")
    columns = [microseconds(box, wrapper, rounds) for wrapper in ([], [STOPLINE, "run", "--"], PROBE)]
    for name, bare, guarded, probed in zip(_CALLS, *columns, strict=True):
        row(name, *(f"{each:.0f} µs" for each in (bare, guarded - bare, probed - bare)))
    heading("Step", "Takes")
    for name, step in steps(box).items():
        row(name, f"{min(timeit.repeat(step, number=1000, repeat=rounds)) * 1000:.1f} µs")
