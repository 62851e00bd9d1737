"""The person edits files while the real sandbox runs."""

import os
import shlex

import pytest

from stopline.audit import sessions
from stopline.undo import undo
from stopline.undo.final_state import EDITED

# Once the session has been seen to let go of its files, the person acts, and then the session goes on.
_SCRIPT = """
mkfifo node_modules/ready node_modules/go
$RUN -- bash -ec {session} & job=$!
cat node_modules/ready
journal=$(echo ~/.local/state/stopline/sessions/*/undo/journal.1)
until test "$(tail -n2 $journal | grep -c '^."open"')" = 2; do sleep 0.02; done
sleep 0.02  # File times move in ticks.
{person}
echo > node_modules/go; wait $job
"""


def take_turns(box, first, person, second):
    (box.project / "node_modules").mkdir()
    session = f"{first}\necho > node_modules/ready; read < node_modules/go\n{second}"
    assert box.host(_SCRIPT.format(session=shlex.quote(session), person=person), ["once"]).status == 0
    return undo.undo(sessions.find_session(None))


@pytest.mark.parametrize("save", ["echo mine >> $name", "sed -i '$a mine' $name"])
def test_the_persons_edits_stay(box, save):
    names = ["notes.txt", "src/app.py", "made", "folder/file"]
    changed_again = [".gitignore", "again", "saved", "deleted", "folder/again", "tool/theirs"]
    report = take_turns(
        box,
        """echo agent | tee notes.txt made again saved deleted untouched; sed -i s/1/2/ src/app.py
        mkdir $TMPDIR/folder tool; echo agent | tee $TMPDIR/folder/{file,again} .gitignore; mv $TMPDIR/folder .""",
        f"echo agent > tool/theirs; for name in {' '.join(names + changed_again)}; do {save}; done",
        "touch again; echo other | tee again .gitignore folder/again; sed -i s/mine/other/ saved; rm -r deleted tool",
    )
    left = {os.path.relpath(change.path): reason for change, reason in report.left}
    assert left == dict.fromkeys(names, EDITED)
    assert all("mine" in (box.project / name).read_text() for name in names)
    assert {(box.project / name).read_text() for name in changed_again} == {"agent\nmine\n"}
    assert not (box.project / "untouched").exists()
    box.setup("stopline undo --since launch --yes .gitignore again; git diff --quiet .gitignore; test ! -e again")


def test_the_sessions_late_writes_are_its_own(box):
    report = take_turns(
        box,
        """exec 3> held 4>> notes.txt; echo agent | tee again linked timed src/app.py; ln linked $TMPDIR/link
        touch -d 2099-01-01 future; mkdir -p app/node_modules; git init -q app""",
        "",
        """echo late >&3; echo late >&4; echo late | tee -a again src/app.py $TMPDIR/link; chmod +x future
        python3 -c 'import os; os.utime("timed")'; echo late > app/node_modules/x; mv app/node_modules/x app/
        git -C app config user.name Agent""",
    )
    assert report.left == []
    assert box.setup("git status --porcelain") == ""


def test_a_save_straight_after_the_sessions_write_stays(box):
    box.setup(
        """mkdir node_modules; mkfifo node_modules/go
        $RUN -- bash -c 'echo agent > made; read < node_modules/go' & job=$!
        until test -s made; do sleep 0.01; done; sed -i s/agent/mine/ made; echo > node_modules/go; wait $job"""
    )
    assert box.host("stopline undo --yes").status == 1
    assert (box.project / "made").read_text() == "mine\n"


def test_a_file_that_the_session_closes_long_after_its_last_call_becomes_the_persons(box):
    box.setup(
        r"""mkdir node_modules; mkfifo node_modules/go
        $RUN -- bash -c 'exec 4<>node_modules/go 3>held; echo agent >&3; read <&4; exec 3>&-; read <&4' & job=$!
        seen() {
            until test "$(tail -n2 ~/.local/state/stopline/sessions/*/undo/journal.1 | grep -c "^..open.*$1")" = 2
            do sleep 0.02; done
        }
        seen '[0-9]]]$'; sleep 0.5; echo > node_modules/go
        seen '\[]]$'; sleep 0.02; echo mine >> held; echo > node_modules/go; wait $job"""
    )
    assert [reason for _, reason in undo.undo(sessions.find_session(None)).left] == [EDITED]
    assert (box.project / "held").read_text() == "agent\nmine\n"
