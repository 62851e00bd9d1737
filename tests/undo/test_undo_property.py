"""Random changes followed by undo give back the tree, and undoing the undo gives back the changes."""

import os
import random
import shutil
import tempfile

from file_changes import change_randomly, entries, grow, snapshot
from hypothesis import example, given
from hypothesis import strategies as st
from recording import Recording

from stopline.audit import sessions
from stopline.undo import undo

seeds = st.integers(0, 2**32)


def changed_tree(box, seed, count):
    root = f"{tempfile.mkdtemp(dir=box.project)}/tree"
    grow(root, seed)
    before = snapshot(root)
    with Recording(root) as recording:
        for part in range(3):
            change_randomly(recording, root, seed + 1 + part, (count + part) // 3)
            recording.let_go()
    return root, before, recording.session


@given(seed=seeds, count=st.integers(1, 60))
def test_undo_and_its_undo(box, seed, count):
    root, before, session = changed_tree(box, seed, count)
    after = snapshot(root)
    foreseen = undo.preview(session)
    assert snapshot(root) == after

    report = undo.undo(session)
    assert (report.left, snapshot(root)) == ([], before)
    assert report.undone == foreseen.undone == undo.changes(session)
    if report.session:
        assert undo.undo(sessions.find_session(report.session)).left == []
        assert snapshot(root) == after


@given(seed=seeds, count=st.integers(1, 40))
def test_undoing_again_after_any_undos_and_redos(box, seed, count):
    root, before, session = changed_tree(box, seed, count)
    chance, paths = random.Random(seed), [change.path for change in undo.changes(session)]
    for _ in range(chance.randint(1, 3)):
        earlier = snapshot(root)
        report = undo.undo(session, chance.sample(paths, min(len(paths), chance.randrange(4))))
        if report.session and chance.random() < 0.5:
            assert (undo.undo(sessions.find_session(report.session)).left, snapshot(root)) == ([], earlier)
    assert (undo.undo(session).left, snapshot(root)) == ([], before)
    again = undo.preview(session)
    assert (again.undone, again.left) == ([], [])
    shutil.rmtree(os.path.dirname(session.folder))  # Or each example would read the sessions of all before it.


@given(seed=seeds, count=st.integers(1, 40))
@example(seed=885, count=27)  # A folder's way home leads into itself.
def test_a_later_edit_survives(box, seed, count):
    root, _, session = changed_tree(box, seed, count)
    chance = random.Random(seed)
    files = [path for path, (mode, _) in snapshot(root).items() if mode.startswith("-rw")]
    for number, path in enumerate(chance.sample(files, min(len(files), 2))):
        with open(path, "a") as file:
            file.write(f"the person's {number}")
    texts = {path: kept[0] for path, (mode, kept) in snapshot(root).items() if mode[0] == "-" and b"person" in kept[0]}

    foreseen, report = undo.preview(session), undo.undo(session)
    assert (report.undone, report.left) == (foreseen.undone, foreseen.left)
    assert set(texts.values()) <= {kept[0] for mode, kept in snapshot(root).values() if mode[0] == "-"}
    assert not [path for path in entries(root) if ".stopline-undo" in path]
