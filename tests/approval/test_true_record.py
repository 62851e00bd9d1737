"""An answer covers what was shown, for as long as it stands, and the log tells of all that was asked and refused."""

import json
import subprocess

from harness import ANSWER_HERE, STOPLINE, wait_for

from stopline.state.shared_memory import Fact, Mark, Shared

READS_TWICE = """
import os, time
open("../other/one.txt"); open("has-read", "w")
while not os.path.exists("go-on"): time.sleep(0.02)
try: open("../other/one.txt")
except PermissionError: print("refused")
"""


def records(box, flags=""):
    return [json.loads(line) for line in box.setup(f"stopline log --json {flags}").splitlines()]


def test_a_revoked_grant_ends_for_the_process_that_asked(box):
    (box.project / "twice.py").write_text(READS_TWICE)
    result = box.host(f"""
        stopline run --wait 60 -- sh -c 'python3 twice.py; true' &
        {ANSWER_HERE}; answer always >/dev/null
        until test -e has-read || ! kill -0 $!; do sleep 0.05; done
        stopline grants revoke $(stopline grants list --json | first) >/dev/null; touch go-on
        until id=$(stopline inbox --json | first) || ! kill -0 $!; do sleep 0.05; done
        stopline deny $id >/dev/null; wait
    """)
    assert result.stdout == "refused\n"


def test_a_yes_does_not_cover_work_that_was_added_while_the_card_waited(box):
    for number, late in enumerate(["echo late >> src/app.py", "echo late >> notes.txt"]):
        box.setup(f"git reset -q --hard; echo early{number} >> notes.txt")
        result = box.host(
            f"(until test -s {box.approver}.cards; do sleep 0.02; done; {late}) & $RUN -- git reset --hard", ["once 1"]
        )
        assert result.kinds == ["stop_line", "stop_line"]
        assert "late" in box.setup("git diff")


def test_each_refused_command_is_in_the_log_and_none_as_having_run(box):
    box.setup("echo unsaved >> notes.txt")
    result = box.run("head -n1 .env; head -n2 .env; head -n2 .env; git checkout -- notes.txt; git restore notes.txt; :")
    assert result.kinds == ["key", "destructive"]
    refused = [record["command"] for record in records(box, "--verdict deny")]
    assert refused == ["head -n1 .env", *["head -n2 .env"] * 2, "git checkout -- notes.txt", "git restore notes.txt"]
    assert not [record for record in records(box, "--event exec") if record["program"].endswith("/git")]


def test_a_card_that_is_open_at_a_kill_is_in_the_log(box):
    command = [STOPLINE, "run", "--wait", "60", "--", "cat", ".env"]
    with subprocess.Popen(command, cwd=box.project, env=box.env, stdin=subprocess.DEVNULL) as session:
        wait_for(lambda: json.loads(box.setup("stopline inbox --json")))
        session.kill()
    (asked,) = [record for record in records(box) if record.get("kind") == "key"]
    assert (asked["event"], asked["target"], asked["answer"]) == ("asked", str(box.project / ".env"), None)


def test_an_answer_that_can_not_be_stored_is_not_reported_as_given(box):
    result = box.host(f"""
        stopline run --wait 60 -- cat ../other/one.txt &
        {ANSWER_HERE}; card; mkdir $(python3 -c 'from stopline.approval.grant_store import *; print(store_path())')
        answer always; echo "status $?"; wait
    """)
    assert "did not count" in result.stdout and "status 125" in result.stdout and "outside-one" not in result.stdout
    assert records(box, "--event card")[-1]["verdict"] == "deny"


def test_a_fact_outlasts_any_number_of_marks():
    shared = Shared()
    shared.facts.note(Fact.HAS_CREDENTIALS, (7, 7))
    shared.marks._slots.cast("B")[:] = b"\1" * shared.marks._slots.nbytes  # Every slot is taken by something else.
    shared.marks.set(Mark.SOCKET, 1)
    assert shared.facts.has(Fact.HAS_CREDENTIALS, (7, 7)) and not shared.facts.has(Fact.HAS_CREDENTIALS, (7, 8))
    shared.close()
