import sys

import psutil
from harness import wait_for

from stopline.base.errors import FAILURE_STATUS

# Each takes milliseconds to load, and only some sessions need it.
HEAVY = {
    *("click", "cryptography", "dataclasses", "dotenv", "h11", "h2", "hashlib", "inspect", "psutil", "sqlglot"),
    *("sqlite3", "ssl", "subprocess", "tree_sitter", "yaml", "stopline.classify.classifier"),
    *("stopline.broker.subjects", "stopline.syntax.getopt"),
}


def test_a_plain_session_loads_nothing_heavy(box):
    box.setup("rm .env; stopline run -- true")  # It fills the cache of shipped data.
    report = box.host(f"{sys.executable} -X importtime -m stopline run -- true").stderr
    loaded = {line.rpartition("|")[2].strip() for line in report.splitlines()}
    assert "stopline.broker.worker" in loaded
    assert not loaded & HEAVY


def test_the_command_waits_for_the_stores_and_never_runs_if_one_fails(box):
    box.setup("stopline run -- true; cd ~/.local/state/stopline; echo 'not a database at all' > grants.sqlite")
    # With its project's lock held, the launch stops after the forks, for long enough that the command could run.
    held = "exec 9< ~/.local/state/stopline/projects/*/in-use; flock 9; (sleep 1; flock -u 9) &"
    result = box.host(f"{held} $RUN -- touch ran")
    assert (result.status, "damaged" in result.stderr) == (FAILURE_STATUS, True), result.output
    assert not (box.project / "ran").exists()
    wait_for(lambda: not [each for each in psutil.process_iter(["cmdline"]) if str(box.approver) in str(each.info)])


def test_a_launch_that_fails_leaves_a_log_that_verifies(box):
    assert box.host("stopline run --env ABSENT -- true").status == FAILURE_STATUS
    assert "0 records verified" in box.setup("stopline log --verify")
