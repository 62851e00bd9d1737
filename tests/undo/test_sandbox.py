"""The log and undo, behind the real broker."""

import json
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
