"""Undoing to any checkpoint gives that checkpoint's tree."""

import os
import random
import shutil
import tempfile

from file_changes import change_randomly, grow, snapshot
from hypothesis import given, settings
from hypothesis import strategies as st
from recording import Recording

from stopline.undo import undo


@settings(max_examples=settings().max_examples // 3)
@given(seed=st.integers(0, 2**32), count=st.integers(1, 15))
def test_any_checkpoint_comes_back_while_the_session_runs_and_after_it(box, seed, count):
    root, chance = f"{tempfile.mkdtemp(dir=box.project)}/tree", random.Random(seed)
    grow(root, seed)
    trees = [snapshot(root)]  # by checkpoint. The start is 0
    with Recording(root) as recording:
        for turn in range(4):
            change_randomly(recording, root, seed + 1 + turn, count)
            if chance.random() < 0.5:
                since, before = chance.randrange(len(trees)), snapshot(root)
                report = recording.undo_live(since)
                assert (report.left, snapshot(root)) == ([], trees[since])
                trees += [before] * bool(report.checkpoint)
            else:
                recording.checkpoint()
                trees.append(snapshot(root))
            recording.let_go()
        change_randomly(recording, root, seed + 9, count)
    for since in chance.choices(range(len(trees)), k=3):
        assert (undo.undo(recording.session, since=since).left, snapshot(root)) == ([], trees[since])
    shutil.rmtree(os.path.dirname(recording.session.folder))
