"""The log and undo, behind the real broker."""

import json
import re
import shlex
import shutil

import file_changes
import pytest
from file_changes import grow, snapshot


@pytest.mark.parametrize("seed", range(4))
def test_random_changes_are_undone(box, seed):
    root = str(box.project / "tree")
    grow(root, seed)
    shutil.copy(file_changes.__file__, box.project)
    before = snapshot(root)
    result = box.run(f"python3 file_changes.py {root} {seed + 100} 200")
    assert (result.status, result.cards) == (0, []), result.output
    after = snapshot(root)
    assert after != before
    box.setup("stopline undo --yes")
    assert snapshot(root) == before
    box.setup("stopline undo --yes")
    assert snapshot(root) == after


@pytest.mark.parametrize(
    "script",
    [
        "sed -i s/first/second/ notes.txt; chmod +x src/app.py; ln -sf notes.txt .gitignore",
        'mv notes.txt "$TMPDIR/n"; echo agent > "$TMPDIR/n"',
        'mv src "$TMPDIR/s"; echo agent > "$TMPDIR/s/app.py"; mv "$TMPDIR/s" lib',
        'ln notes.txt "$TMPDIR/n"; echo agent > "$TMPDIR/n"',
        "ln notes.txt other.txt; echo agent > other.txt; rm other.txt",
        "exec 3< notes.txt; rm notes.txt; echo agent > /proc/self/fd/3; true",
        'echo agent > "$TMPDIR/n"; mv "$TMPDIR/n" notes.txt; mv "$(mktemp -d)" made',
        "mkdir node_modules; mv src node_modules/; echo agent > node_modules/src/app.py; rm -rf node_modules",
        "mkdir pkg; echo 'x = 1' > pkg/mod.py; python3 -c 'import pkg.mod'",
        "tar cf a.tar src notes.txt; echo agent > src/app.py; tar xf a.tar; gzip notes.txt",
        "echo agent > ~/other/one.txt; mv ~/other/two.txt .",
    ],
)
def test_ordinary_tools_are_undone(box, script):
    def state():
        return snapshot(str(box.project)), snapshot(str(box.other))

    before = state()
    result = box.run(script, ["once"] * 4)
    assert result.status == 0, result.output
    assert state() != before
    box.setup("stopline undo --yes")
    assert state() == before


def test_a_file_too_large_to_keep_is_not_deleted_unasked(box):
    box.setup("truncate -s 2G large")
    result = box.run("rm large")
    assert result.kinds == ["destructive"]
    assert (box.project / "large").exists()


def test_a_kill_loses_no_answered_card_and_no_kept_file(box):
    box.host(
        """$RUN -- bash -c 'cat ~/other/one.txt; echo agent > notes.txt; sleep 60' & job=$!
        until grep -q agent notes.txt; do sleep 0.02; done; kill -9 $job
        until stopline log --sessions | grep -q ended; do sleep 0.02; done""",
        ["once"],
    )
    (card,) = map(json.loads, box.setup("stopline log --json --event card").splitlines())
    assert (card["target"], card["answer"]) == (str(box.other / "one.txt"), "once")
    assert box.setup("stopline log --verify >&2; stopline undo --yes >&2; cat notes.txt") == "first\n"


def test_the_log_holds_no_secret(box):
    box.run(
        "DB_PASSWORD=SECRET-one env true --token SECRET-two; cat .env; env true SECRET-three", MY_TOKEN="SECRET-three"
    )
    assert "--token ***" in box.setup("stopline log")
    box.setup("$RUN -- true --password SECRET-four")
    assert box.host("grep -r SECRET ~/.local/state/stopline/sessions").status == 1


def test_a_large_file_is_not_blamed_on_the_person_and_its_holes_take_no_room(box):
    box.setup("head -c 60M /dev/urandom > large; truncate -s 900M large; echo end >> large; cksum large > ../sum")
    box.run("echo agent > large; sleep 0.5; echo again > large")
    assert int(box.setup("du -sm ~/.local/state/stopline | cut -f1")) < 70
    box.setup("stopline undo --yes; cksum large | cmp - ../sum; test $(du -m large | cut -f1) -lt 70")


def test_overlapping_sessions_are_told_apart(box):
    said = box.setup(
        """$RUN -- sh -c 'echo bad > a; until test -e b; do sleep 0.02; done' 2>&1 &
        until test -e a; do sleep 0.02; done; $RUN -- sh -c 'echo good > b'; wait"""
    )
    command = re.search(r"stopline undo \w+", said)[0]
    assert command in box.setup("stopline undo --dry-run")
    box.setup(f"{command} --yes; test -e b -a ! -e a")


def test_undo_works_on_the_disk_that_the_session_filled(box):
    session = """echo agent > changed; rm large; mkdir many; for i in $(seq 400); do echo x > many/$i; done
        cat /dev/zero > filler; for i in $(seq 67); do : > many/late$i; done"""
    script = f"""mkdir ~/small; mount -t tmpfs -o size=8m tmpfs ~/small; export XDG_STATE_HOME=~/small/state
        mkdir ~/small/proj; cd ~/small/proj; echo first > changed; head -c 3500K /dev/zero > large
        stopline run -- sh -c {shlex.quote(session)}; cat /dev/zero > ../rest || true
        stopline undo --yes | tail -n2; cat changed; wc -c *"""
    result = box.host(f"unshare -rm sh -ec {shlex.quote(script)}")
    assert "468 created, 1 changed, 1 deleted" in result.stderr, result.output
    assert "can't be taken back" in result.stdout
    assert result.stdout.split("undone.")[1].split() == "first 6 changed 3584000 large 3584006 total".split()  # noqa: SIM905
