"""Checkpoints, and undo while the real sandbox runs."""

import contextlib
import os
import subprocess

from harness import STOPLINE
from recording import Recording

from stopline.undo import kept_files, recorder, undo
from stopline.undo.checkpoints import LAST, find_checkpoint


@contextlib.contextmanager
def running_shell(box):
    """A function that runs a line in one session, and waits for it."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([STOPLINE, "run", "--", "sh"], env=box.env, **pipes) as session:

        def do(line):
            print(f"{line}\necho $?", file=session.stdin, flush=True)
            assert session.stdout.readline() == "0\n"

        yield do


def test_turns_are_undone_while_the_session_runs_and_after_it(box):
    state = "ls -R . ../other; cat made notes.txt; stat -c %a made"
    with running_shell(box) as do:
        do("echo one | tee -a made notes.txt doomed > /dev/null; mkdir kept")
        assert "--since 1" in box.setup("stopline checkpoint add the token=ghp_" + "a1B2" * 9)
        first = box.setup(state)
        do("echo two >> made; sed -i s/one/two/ notes.txt; rm doomed; chmod +x made; mv kept moved; git add made")
        box.setup("stopline checkpoint nothing")
        second = box.setup(state)

        listed = box.setup("stopline diff --since list")
        assert "add the token=" in listed and "a1B2" not in listed and "nothing  (no changes)" in listed
        assert "add the token=" in box.host("stopline diff").stderr
        assert " one\n+two\n" in box.setup("stopline diff --since last made")
        assert "checkpoints 1 to 2" in box.host("stopline undo --since 7").stderr
        assert "--since 3" in box.setup("stopline undo --since last --yes")
        assert box.setup(state) == first
        box.setup("stopline undo --since 3 --yes")
        assert box.setup(state) == second
        do("echo three > made")
    box.setup("stopline undo --since 1 --yes")
    assert box.setup(state) == first
    assert box.setup("stopline undo --yes >&2; stopline log --verify >&2; git reset -q; git status --short") == ""
    assert "no session is running" in box.host("stopline checkpoint").stderr


def test_the_sessions_changes_wait_for_an_undo(box):
    with running_shell(box) as do:
        do("mkdir many; for i in $(seq 300); do : > many/$i; done")
        do("(i=0; while test ! -e $HOME/proj/stop; do i=$((i+1)); true > many/late$i; done 2> /dev/null) &")
        # It could not remove a folder that was still being filled.
        box.setup("stopline undo --yes; test ! -e many; touch stop")


def test_a_write_just_after_a_checkpoint_counts_for_it(box, monkeypatch):
    monkeypatch.setattr(recorder, "_MOMENT_NANOSECONDS", 10**18)
    with Recording(box.project) as files:
        for _ in range(3):
            files.checkpoint()
            files.write("notes.txt", "agent", "a")
    assert find_checkpoint(files.session, LAST).number == 3


def test_what_only_a_checkpoint_needs_never_stops_the_work(box, monkeypatch):
    monkeypatch.setattr(kept_files, "MAX_OPTIONAL_FILE_BYTES", 3)
    with Recording(box.project) as files:
        for _ in range(2):
            files.checkpoint()
            files.write("notes.txt", "agent", "a")
            files.write("made", "agent", "a")
    left = {os.path.basename(change.path): why for change, why in undo.undo(files.session, since=2).left}
    assert left == dict.fromkeys(["made", "notes.txt"], "its old version was not kept")
    assert undo.undo(files.session, since=1).left == []
    assert box.setup("git status --short") == ""
