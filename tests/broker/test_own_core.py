import os
import shlex

import pytest

CORES = sorted(os.sched_getaffinity(0))[:2]
# The workers are the two processes above the guardian.
SCRIPT = """
import os, psutil
workers = [each.pid for each in psutil.Process().parents()[1:3]]
for _ in range(2000):
    open("notes.txt").close()
print(min(len(os.sched_getaffinity(pid)) for pid in workers), len(os.sched_getaffinity(0)))
"""


@pytest.mark.skipif(len(CORES) < 2, reason="it needs two cores")
def test_a_run_of_opens_ties_workers_to_a_core_and_never_the_program(box):
    result = box.host(f"taskset -c {CORES[0]},{CORES[1]} $RUN -- python3 -c {shlex.quote(SCRIPT)}")
    assert result.stdout == "1 2\n", result.output
