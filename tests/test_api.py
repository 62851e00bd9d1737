"""The Python API, in a process that has other threads, children and signal handlers."""

import json
import sys

HARNESS = """
import json, os, subprocess, sys
from concurrent.futures import ThreadPoolExecutor
from stopline import api

def one(answer):
    with open(f"out-{answer}", "w") as output:
        def approver(card):
            if answer == "crash":
                raise RuntimeError("no screen")
            return answer
        result = api.run(["cat", "../other/one.txt"], approver=approver, streams=(0, output.fileno(), 2))
    verdicts = [(each.kind, each.verdict, each.answer) for each in result.verdicts]
    return [result.status, verdicts, open(output.name).read()]

bystander = subprocess.Popen(["sleep", "60"])
with ThreadPoolExecutor(3) as pool:
    results = list(pool.map(one, ["once", "deny", "crash"]))
planned = api.run(["touch", "new"], cwd="src", policy=api.PolicyOptions(agent="plan"))
before = len(os.listdir("/proc/self/fd"))
for _ in range(8):
    api.run(["true"])
print(json.dumps([results, planned.verdicts[0].reason, bystander.poll(), len(os.listdir("/proc/self/fd")) - before]))
bystander.kill()
"""


def test_sessions_run_side_by_side_and_leave_the_harness_alone(box):
    (box.root / "harness_app.py").write_text(HARNESS)
    results, reason, bystander, leaked = json.loads(box.setup(f"{sys.executable} {box.root}/harness_app.py"))
    assert results == [
        [0, [["external", "allow", "once"]], "outside-one\n"],
        [1, [["external", "deny", "deny"]], ""],
        [1, [["external", "deny", "deny"]], ""],
    ]
    assert (reason, bystander) == ("a rule forbids it", None)
    assert leaked < 8


CAREFUL_HOST = """
import os, sys, threading
from stopline import api

with open("pickle.py", "w") as planted:
    planted.write("print('planted')")
os.register_at_fork(before=lambda: print("forked"))
path = list(sys.path)
print(api.run(["no-such-program"]).status, api.run(["true"], env=os.environ).status)
try:
    api.run(["true"], policy=api.PolicyOptions(profile="no-such-profile"))
except api.StoplineError as error:
    print("no-such-profile" in str(error))

reader, writer = os.pipe()
session = api.Session(api.Options(["sh", "-c", "echo up; exec sleep 60 >&-"], streams=(0, writer, 2)))
starter = threading.Thread(target=session.start)
starter.start(); starter.join(); os.close(writer)
print(open(reader).read().strip())
session.end(3, "enough")
print(session.wait(), sys.path == path)
import sibling

api.Session(api.Options(["sleep", "600"])).start()
"""


def test_the_caller_is_not_forked_or_changed_and_its_sessions_end_with_it(box):
    (box.project / "host.py").write_text(CAREFUL_HOST)
    (box.project / "sibling.py").write_text("print('sibling')")
    result = box.host(f"{sys.executable} host.py", timeout=60)  # The last session holds the pipes while it lives.
    assert result.stdout.splitlines() == ["127 0", "True", "up", "3 True", "sibling"], result.stderr
    assert "the program that started it has gone" in result.stderr
