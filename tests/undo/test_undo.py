import os
import time

import pytest
from file_changes import snapshot
from recording import Recording

from stopline.audit import sessions
from stopline.base.errors import StoplineError
from stopline.undo import undo


def left(report):
    return {os.path.basename(change.path): reason for change, reason in report.left}


def test_only_net_changes_count(box):
    with Recording(box.project) as files:
        files.write("notes.txt", "", "a")
        files.replace(".gitignore", (box.project / ".gitignore").read_text())
        files.write("scratch", "x")
        files.remove("scratch")
        files.replace("src/app.py", "print(2)\n")
        files.rename(".env", ".env.old")
        files.mkdir("docs")
        files.write("docs/a.md", "a")
    listed = [(change.action, os.path.relpath(change.path)) for change in undo.changes(files.session)]
    assert listed == [("moved", ".env.old"), ("created", "docs/a.md"), ("changed", "src/app.py")]
    assert str(files.summary) == "1 created, 1 changed, 1 moved"


def test_a_session_that_changed_nothing(box):
    with Recording(box.project) as files:
        pass
    assert not files.summary
    assert "Nothing to undo" in box.setup("stopline undo --yes")


def test_later_changes_stay_and_are_reported(box):
    with Recording(box.project) as files:
        files.write("notes.txt", "agent")
        files.write("src/app.py", "agent")
        files.remove(".gitignore")
        files.mkdir("docs")
        files.write("docs/a.md", "a")
    box.setup("touch -r notes.txt ../stamp; printf mine! > notes.txt; touch -r ../stamp notes.txt")
    box.setup("echo mine > .gitignore; echo mine > docs/b.md; touch src/app.py")
    assert left(undo.undo(files.session)) == {
        "notes.txt": "it has changed since",
        ".gitignore": "something else is in its place",
        "docs": "it holds files that stay",
    }
    assert box.setup("cat notes.txt .gitignore src/app.py; ls docs") == "mine!mine\nprint(1)\nb.md\n"
    undo.undo(files.session, ["notes.txt"], force=True)
    assert (box.project / "notes.txt").read_text() == "first\n"


def test_a_file_that_the_person_saved_during_the_session_stays(box):
    with Recording(box.project) as files:
        files.write("notes.txt", "agent")
        box.setup("sed -i s/agent/mine/ notes.txt")
    assert list(left(undo.undo(files.session))) == ["notes.txt"]
    assert (box.project / "notes.txt").read_text() == "mine"


def test_an_edit_between_undos_stays(box):
    with Recording(box.project) as files:
        files.write("notes.txt", "agent")
        files.remove("src/app.py")
    box.setup("echo mine > notes.txt")
    forced = undo.undo(files.session, force=True)
    undo.undo(sessions.find_session(forced.session))
    assert left(undo.undo(files.session)) == {"notes.txt": "it has changed since"}
    box.setup("echo mine too > src/app.py")
    assert list(left(undo.undo(files.session))) == ["notes.txt"]
    assert box.setup("cat notes.txt src/app.py") == "mine\nmine too\n"


def test_force_goes_on_with_the_same_session(box):
    with Recording(box.project) as files:
        files.write("notes.txt", "agent")
        files.write("src/app.py", "agent")
    assert "--force" in box.host("echo mine > notes.txt; stopline undo --yes").stdout
    assert box.setup("stopline undo --yes --force >&2; cat notes.txt src/app.py") == "first\nprint(1)\n"
    assert "put back since" in box.setup("stopline diff")


def test_sessions_are_undone_one_after_another(box):
    made = []
    for text in ("one", "two"):
        with Recording(box.project) as files:
            files.replace("notes.txt", text)
        made.append(files.session)
    assert [undo.undo(session).left for session in reversed(made)] == [[], []]
    assert (box.project / "notes.txt").read_text() == "first\n"


def test_a_planted_symlink_is_not_followed(box):
    before = snapshot(str(box.home / "other")), snapshot(str(box.project))
    with Recording(box.project) as files:
        files.remove_tree("src")
        files.symlink("../other", "src")
        files.remove("notes.txt")
        files.symlink("../other/one.txt", "notes.txt")
    assert list(left(undo.undo(files.session, ["src/app.py"]))) == ["src", "app.py"]
    assert undo.undo(files.session).left == []
    assert (snapshot(str(box.home / "other")), snapshot(str(box.project))) == before


def test_a_folder_that_has_become_a_symlink_is_not_followed(box):
    with Recording(box.project) as files:
        files.remove("src/app.py")
        files.write("src/one.txt", "outside-one\n")
    box.setup("rm -r src; ln -s ../other src")
    assert left(undo.undo(files.session, force=True)) == {"app.py": "its folder is gone"}
    assert sorted(os.listdir(box.other)) == ["one.txt", "two.txt"]


def test_a_running_session_is_refused_and_a_killed_one_is_undone_with_care(box):
    files = Recording(box.project)
    files.write("notes.txt", "agent")
    files.write("src/app.py", "agent")
    assert len(undo.changes(files.session)) == 2
    with pytest.raises(StoplineError, match="still running"):
        undo.undo(files.session)
    files.kill()
    time.sleep(0.2)
    (box.project / "notes.txt").write_text("mine")
    assert "killed" in left(undo.undo(files.session))["notes.txt"]
    assert box.setup("cat notes.txt src/app.py") == "mineprint(1)\n"


def test_what_came_from_a_temp_folder_is_removed_and_an_old_file_goes_back(box):
    before = snapshot(str(box.project)), snapshot(str(box.other))
    with Recording(box.project) as files:
        box.setup("sleep 0.02")  # File times come from a clock that lags by a tick.
        box.setup("mkdir -p ../../temp/deep; echo made > ../../temp/deep/file")
        files.rename(box.root / "temp", "unpacked")
        files.rename(box.other / "one.txt", "one.txt")
    assert str(files.summary) == "1 created, 1 moved"
    assert undo.undo(files.session).left == []
    assert (snapshot(str(box.project)), snapshot(str(box.other))) == before
    assert not (box.root / "temp").exists()


def test_build_products_go_with_the_folder_that_the_session_made(box):
    with Recording(box.project) as files:
        files.mkdir("app")
        files.write("app/main.py", "")
        box.setup("mkdir -p app/__pycache__ app/node_modules/x; touch app/__pycache__/a.pyc app/node_modules/x/a.js")
    report = undo.undo(files.session)
    listed = [os.path.relpath(change.path) for change in report.undone]
    assert (listed, report.left) == (["app/__pycache__", "app/main.py", "app/node_modules"], [])
    assert not (box.project / "app").exists()


def test_the_persons_files_in_a_build_folder_stay_with_their_folders(box):
    with Recording(box.project) as files:
        for name in ("early", "late"):
            files.mkdir(name)
            files.write(f"{name}/main.py", "")
        box.setup("mkdir early/venv late/node_modules; touch early/venv/mine")
    box.setup("sleep 0.02; touch late/node_modules/mine")
    assert left(undo.undo(files.session)) == dict.fromkeys(["early", "late"], "it holds files that stay")
    assert box.setup("find early late -type f") == "early/venv/mine\nlate/node_modules/mine\n"


def test_locked_files_and_folders(box):
    before = snapshot(str(box.project))
    with Recording(box.project) as files:
        files.write("src/app.py", "agent")
        files.write("src/new.py", "agent")
        for name in ("src/app.py", "src/new.py", "src"):
            files.chmod(name, 0)
    assert undo.undo(files.session).left == []
    assert snapshot(str(box.project)) == before


def test_a_changed_file_gets_a_new_time_and_a_deleted_one_its_old_time(box):
    box.setup("touch -d 2001-01-01 notes.txt src/app.py")
    with Recording(box.project) as files:
        files.replace("src/app.py", "agent")
        files.remove("notes.txt")
    undo.undo(files.session)
    assert box.setup("find notes.txt src/app.py -newermt 2002-01-01") == "src/app.py\n"


def test_the_command(box):
    with Recording(box.project) as files:
        files.write("notes.txt", "agent\n")
        files.write("src/app.py", "agent\n")
    state = "cat notes.txt src/app.py"
    unasked = box.host("stopline undo")
    assert (unasked.status, "notes.txt" in unasked.stdout, "--yes" in unasked.stderr) == (125, True, True)
    assert "changed nothing at" in box.host("stopline undo --yes nothing.txt").stderr
    box.host("stopline undo --dry-run --yes; echo n | script -qec 'stopline undo' /dev/null")
    assert box.setup(state) == "agent\nagent\n"

    box.setup("cd src; echo y | script -qec 'stopline undo app.py' /dev/null")
    assert box.setup(state) == "agent\nprint(1)\n"
    box.setup("stopline undo --yes")
    assert box.setup(state) == "first\nprint(1)\n"
    box.setup("stopline undo --yes; stopline log --verify $(stopline log --sessions -n 1 | cut -c-22)")
    assert box.setup(state) == "agent\nprint(1)\n"

    result = box.host(f"echo mine > notes.txt; stopline undo {files.session.id} --yes")
    assert (result.status, "notes.txt: it has changed since" in result.stdout) == (1, True)
