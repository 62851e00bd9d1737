"""Random changes followed by undo give back the tree, and undoing the undo gives back the changes."""

import os
import random
import shutil
import subprocess
import tempfile
import time
from pathlib import Path

import file_changes
from file_changes import change_randomly, entries, grow, save_randomly, snapshot
from harness import STOPLINE, wait_for
from hypothesis import example, given
from hypothesis import strategies as st
from recording import Recording

from stopline.audit import sessions
from stopline.undo import undo
from stopline.undo.plan import IN_THE_WAY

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
    assert set(texts.values()) <= contents(root)
    assert not [path for path in entries(root) if ".stopline-undo" in path]


@given(seed=seeds, count=st.integers(1, 30))
def test_what_the_person_saves_in_mid_session_survives(box, seed, count):
    root = f"{tempfile.mkdtemp(dir=box.project)}/tree"
    grow(root, seed)
    with Recording(root) as recording:
        change_randomly(recording, root, seed + 1, count)
        recording.let_go()
        time.sleep(0.005)  # File times move in ticks.
        saved = save_randomly(root, seed)
        change_randomly(recording, root, seed + 2, count)
    foreseen, report = undo.preview(recording.session), undo.undo(recording.session)
    assert (report.undone, report.left) == (foreseen.undone, foreseen.left)
    assert survives(saved, root, report)
    shutil.rmtree(os.path.dirname(recording.session.folder))


# In each tree: a tracked folder with a build folder's name, an ignored one with a tracked file in it, one that is
# neither, and links into them and out of them.
_BUILD_FOLDERS = """
printf 'target/\\nnode_modules/\\n' > .gitignore
for tree in tree*; do cd $tree; chmod u+w .
    mkdir -p venv target/deep node_modules lib/venv lib/target
    for name in venv/a target/deep/tracked target/built node_modules/a lib/venv/a lib/target/tracked shared; do
        echo $name > $name
    done
    ln shared node_modules/shared; ln -s target/deep/tracked to-tracked; ln -s ../venv/a node_modules/to-source
cd ..; done
git add -f tree*/venv tree*/target/deep tree*/lib/target; git commit -qm trees
for name in tree*/venv/a tree*/target/deep/tracked tree*/lib/target/tracked; do echo uncommitted >> $name; done
"""
_REBUILDABLE = ("/node_modules", "/target/built")


def test_with_build_folders_behind_the_real_broker(box):
    """One session changes many trees. Halfway, the person saves files in every second one."""
    first = int(os.environ.get("HYPOTHESIS_PROFILE") == "long" and random.randrange(2**30))
    roots = {seed: str(box.project / f"tree{seed}") for seed in range(first, first + 16)}
    for seed, root in roots.items():
        grow(root, seed)
    box.setup(_BUILD_FOLDERS)
    before = {seed: modes_and_contents(root) for seed, root in roots.items()}
    shutil.copy(file_changes.__file__, box.project)
    script = f"""
from file_changes import *
for part in range(2):
    for seed, root in {roots}.items():
        change_randomly(Plain(), root, seed + 1000 + part, 25, is_through_links=True)
    if not part:
        print(flush=True); input()
"""
    command = [STOPLINE, "run", "--", "python3", "-c", script]
    with subprocess.Popen(command, env=box.env, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as running:
        running.stdout.readline()
        journal = Path(sessions.find_session(None).folder, "undo/journal.1")
        wait_for(lambda: all(line.startswith('["open"') for line in journal.read_text().splitlines()[-2:]))
        time.sleep(0.02)
        builds = ("/node_modules/", "/target/")
        saved = {seed: save_randomly(root, seed, builds) for seed, root in roots.items() if seed % 2}
        running.communicate(b"\n")
    assert running.returncode == 0
    report = undo.undo(sessions.find_session(None))
    for seed, root in roots.items():
        if seed in saved:
            assert survives(saved[seed], root, report), seed
        else:
            wanted = {path: state for path, state in before[seed].items() if not any(map(path.count, _REBUILDABLE))}
            assert {path: state for path, state in modes_and_contents(root).items() if path in wanted} == wanted


def survives(saved, root, report):
    """A file may have been saved in the very place of an older one. Undo then says that it had no place for it."""
    crowded = [change for change, reason in report.left if reason == IN_THE_WAY and change.path.startswith(f"{root}/")]
    return len(saved - contents(root)) <= len(crowded)


def contents(root):
    return {kept[0] for mode, kept in snapshot(root).values() if mode[0] == "-"}


def modes_and_contents(root):
    found = {path: (mode, kept[0] if mode[0] == "-" else kept) for path, (mode, kept) in snapshot(root).items()}
    # A new mode that it gets under its name in node_modules loses nothing, and is not followed.
    return {path: state[1] if path.endswith("/shared") else state for path, state in found.items()}
