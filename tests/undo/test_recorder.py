import os
import resource
from pathlib import Path

import pytest
from recording import Recording

from stopline.undo import kept_files, undo
from stopline.undo.kept_files import CannotKeep


@pytest.fixture
def notes(box):
    return box.project / "notes.txt"


def test_the_first_version_wins(box, notes):
    with Recording(box.project) as files:
        files.write("notes.txt", "second")
        files.write("notes.txt", "third")
        files.rename("notes.txt", "moved.txt")
        files.write("moved.txt", "fourth")
        files.replace("moved.txt", "fifth")
    undo.undo(files.session)
    assert notes.read_text() == "first\n"


def test_processes_that_race_keep_a_whole_first_version(box, notes):
    notes.write_text("old" * 1_000_000)
    with Recording(box.project) as files:
        children = []
        for number in range(4):
            if (child := os.fork()) == 0:
                try:
                    files.write("notes.txt", str(number))
                finally:
                    os._exit(0)
            children.append(child)
        for child in children:
            os.waitpid(child, 0)
    assert notes.stat().st_size == 1
    undo.undo(files.session)
    assert notes.read_text() == "old" * 1_000_000


def test_a_deleted_file_is_kept_without_a_copy_and_in_private(box, notes):
    inode = notes.stat().st_ino
    with Recording(box.project) as files:
        files.remove("notes.txt")
    store = Path(files.session.folder, "undo")
    assert inode in [file.stat().st_ino for file in store.iterdir()]
    assert store.stat().st_mode & 0o077 == 0


def test_a_file_whose_removal_failed_is_then_changed(box, notes):
    with Recording(box.project) as files:
        files.before(files.recorder.before_removal, "notes.txt")
        files.write("notes.txt", "second")
    assert notes.stat().st_nlink == 1
    undo.undo(files.session)
    assert notes.read_text() == "first\n"


def test_a_failed_removal_leaves_no_link_behind(box, notes):
    with Recording(box.project) as files:
        files.before(files.recorder.before_removal, "notes.txt")
    assert (notes.stat().st_nlink, undo.changes(files.session)) == (1, [])


def test_a_file_moved_to_a_temp_folder_is_changed_there(box, notes):
    with Recording(box.project) as files:
        files.before(files.recorder.before_removal, "notes.txt")
        notes.rename(box.root / "temp")
        files.recorder.removed(str(notes))
        (box.root / "temp").write_text("second")
    undo.undo(files.session)
    assert notes.read_text() == "first\n"


def test_a_file_over_the_limit(box, notes):
    os.truncate(notes, kept_files.MAX_FILE_BYTES + 1)
    with Recording(box.project) as files:
        for change in (lambda: files.remove("notes.txt"), lambda: files.write("notes.txt", "")):
            with pytest.raises(CannotKeep, match="too large"):
                change()
        files.recorder.not_kept(str(notes))
        notes.write_text("small")
    ((change, reason),) = undo.undo(files.session).left
    assert (change.action, reason, notes.read_text()) == ("changed", "its old version was not kept", "small")


def test_the_sessions_limit_is_shared_by_its_keepers(box, monkeypatch):
    monkeypatch.setattr(kept_files, "MAX_SESSION_BYTES", 5_000_000)
    for name in "abc":
        (box.project / name).write_bytes(bytes(1_900_000))
    with Recording(box.project) as files:
        files.remove("a")
        files.remove("b")
        with pytest.raises(CannotKeep, match="a session"):
            files.remove("c")
        files.remove("notes.txt")


def test_a_copy_that_does_not_fit_is_refused_and_not_half_kept(box, notes):
    notes.write_text("x" * 100_000)
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    with Recording(box.project) as files:
        resource.setrlimit(resource.RLIMIT_FSIZE, (50_000, limits[1]))
        try:
            with pytest.raises(CannotKeep):
                files.write("notes.txt", "second")
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, limits)
        files.write("notes.txt", "second")
    undo.undo(files.session)
    assert notes.read_text() == "x" * 100_000
