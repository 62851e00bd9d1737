"""What the gates add to a round trip, in milliseconds: `make benchmark ONLY=gates`."""

import json
import shutil
import statistics
import subprocess
import sys
import tempfile
import time

from harness import PROGRAMS, STOPLINE, Box
from timing import heading, row

SIZES = {"1 kB": (1_000, 200), "10 kB": (10_000, 200), "1 MB": (1_000_000, 10), "10 MB": (10_000_000, 3)}
CASES = {
    "mcp": lambda text: ("tools/call", {"name": "echo", "arguments": {"text": text}}),
    "acp": lambda text: ("session/prompt", {"sessionId": "s", "prompt": [{"type": "text", "text": text}]}),
}


def times(box, words, case):
    """The time to the first answer, and then the median for each size."""
    started = time.perf_counter()
    with subprocess.Popen(words, cwd=box.project, env=box.env | {"HEARD": "/dev/null"}, stdin=-1, stdout=-1) as child:

        def trip(method, params):
            frame = json.dumps({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}).encode() + b"\n"
            start = time.perf_counter()
            child.stdin.write(frame)
            child.stdin.flush()
            assert b'"result"' in child.stdout.readline()[:50]
            return (time.perf_counter() - start) * 1000

        trip("initialize", {"protocolVersion": 1})
        found = {"start": (time.perf_counter() - started) * 1000}
        for name, (size, rounds) in SIZES.items():
            message = case("Fix the build, please. " * (size // 23))
            found[name] = statistics.median(trip(*message) for _ in range(rounds))
    return found


with tempfile.TemporaryDirectory() as root:
    box = Box(root)
    puppet = [sys.executable, shutil.copy(PROGRAMS / "puppet.py", box.project)]
    box.run("true")  # fills the caches
    heading("Added by", "Start", *(f"A message of {size}" for size in SIZES))
    for gate, case in CASES.items():
        bare, gated = times(box, puppet, case), times(box, [STOPLINE, gate, "--", *puppet], case)
        row(f"`stopline {gate}`", *(f"{gated[name] - bare[name]:.1f} ms" for name in bare))
