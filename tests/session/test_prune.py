import os
import time

import pytest
from recording import Recording, new_session

from stopline.audit.log import Log
from stopline.audit.sessions import all_sessions
from stopline.base.errors import StoplineError
from stopline.session import prune
from stopline.undo import undo


def ended(box, days_ago=0):
    with Recording(box.project) as files:
        files.write("notes.txt", "x" * 1000, "a")
        log = Log(files.session)
        log.write({"command": "x" * 1000})
        log.close()
    then = time.time() - days_ago * 86_400
    os.utime(f"{files.session.folder}/log.jsonl", (then, then))
    return files.session


def with_undo_data():
    return [session for session in all_sessions() if os.path.isdir(f"{session.folder}/undo")]


def test_by_age(box):
    running, _ = new_session(box.project, started=1.0)
    _, middle, recent = (ended(box, days) for days in (prune.MAX_LOG_DAYS + 1, prune.MAX_UNDO_DAYS + 1, 1))
    prune.prune()
    assert (all_sessions(), with_undo_data()) == ([running, middle, recent], [recent])
    assert not (box.home / ".local/state/stopline/trash").exists()
    with pytest.raises(StoplineError, match="pruned"):
        undo.undo(middle)


@pytest.mark.parametrize(
    ("limit", "value"), [("MAX_SESSIONS", 2), ("MAX_LOG_BYTES", 3000), ("MAX_UNDO_BYTES", 600_000)]
)
def test_by_count_and_size_the_oldest_goes_first(box, monkeypatch, limit, value):
    monkeypatch.setattr(prune, limit, value)
    made = [ended(box) for _ in range(3)]
    prune.prune()
    assert with_undo_data() == made[1:]


def test_it_looks_again_within_the_hour_only_after_a_large_session(box):
    ended(box)
    prune.prune()
    old = ended(box, prune.MAX_LOG_DAYS + 1)
    prune.prune(latest := ended(box))
    assert old in all_sessions()
    os.truncate(f"{latest.folder}/log.jsonl", 200_000_000)
    prune.prune(latest)
    assert old not in all_sessions()
