import contextlib
import os
import sqlite3
import subprocess
import sys
from pathlib import Path

import pytest

from stopline.approval.grant_store import revoke, save, store_path, stored_grants
from stopline.base import folders
from stopline.base.errors import StoplineError
from stopline.policy.model import Grant, Kind

pytestmark = pytest.mark.usefixtures("box")

GRANT = Grant("always", Kind.EXTERNAL, "read", "/data/it's \udcff", agent="claude")
WRITER = """
import sys
from stopline.approval.grant_store import *
for number in range(int(sys.argv[2])):
    save(Grant("always", Kind.EXTERNAL, "read", "/shared"))
    print(save(Grant("always", Kind.EXTERNAL, "read", f"/{sys.argv[1]}/{number}")).id, flush=True)
"""
# With a cache this small, pages reach the file before the commit that never comes.
HALF_WRITER = """
import os, sqlite3, sys
database = sqlite3.connect(sys.argv[1])
database.execute("PRAGMA cache_size = 1")
database.execute("DELETE FROM grants")
database.executemany("INSERT INTO grants VALUES (?, ?)", ((n, str(n) * 500) for n in range(2000)))
os.kill(os.getpid(), 9)
"""


def writer(name, count):
    return subprocess.Popen([sys.executable, "-c", WRITER, name, str(count)], stdout=subprocess.PIPE, text=True)


def test_reading_no_store_makes_and_imports_nothing():
    script = "import sys; from stopline.approval.grant_store import *; print(stored_grants(), 'sqlite3' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", script]) == b"[] False\n"
    assert not revoke("g1") and not os.path.exists(folders.state_folder())


def test_save_list_and_revoke():
    first, other = save(GRANT), save(GRANT._replace(agent="codex"))
    assert first == GRANT._replace(id=first.id) == save(GRANT)
    assert stored_grants() == [first, other] and stored_grants()[0].kind is Kind.EXTERNAL
    assert [revoke(first.id), revoke(first.id), stored_grants()] == [True, False, [other]]


@pytest.mark.parametrize("grant", [GRANT._replace(kind=Kind.KEY), GRANT._replace(answer="task")])
def test_keys_and_passing_answers_are_never_stored(grant):
    with pytest.raises(StoplineError, match="can't be stored"):
        save(grant)


def test_concurrent_writers_lose_nothing():
    writers = [writer(name, 10) for name in "abcd"]
    ids = {line for each in writers for line in each.communicate()[0].split()}
    stored = stored_grants()
    assert len(ids) == 40 and len(stored) == 41 and ids < {grant.id for grant in stored}


def test_a_kill_in_mid_write_leaves_what_was_saved():
    saved = save(GRANT)
    size = os.path.getsize(store_path())
    subprocess.run([sys.executable, "-c", HALF_WRITER, store_path()])
    assert os.path.getsize(store_path()) > size
    assert stored_grants() == [saved]
    with writer("killed", 100_000) as process:
        ids = {process.stdout.readline().strip() for _ in range(5)}
        process.kill()
    assert ids < {grant.id for grant in stored_grants()}


def test_a_newer_or_damaged_store_is_named_and_left_alone():
    save(GRANT)
    with contextlib.closing(sqlite3.connect(store_path())) as database:
        database.execute("PRAGMA user_version = 3")
    with pytest.raises(StoplineError, match="format 3"):
        stored_grants()
    Path(store_path()).write_text("not a database" * 20)
    with pytest.raises(StoplineError, match="damaged"):
        save(GRANT)
    assert Path(store_path()).read_text() == "not a database" * 20
