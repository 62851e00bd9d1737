"""The grants that outlast a session: `project`, `always`, `exact` and `routine`.

SQLite's rollback journal makes each change whole or absent, and puts every commit in the one file that sessions watch.
"""

import contextlib
import json
import os
from collections.abc import Iterator
from typing import TYPE_CHECKING

from ..base import folders
from ..base.errors import StoplineError
from ..policy.grants import is_stored
from ..policy.model import USE, Grant, Kind

if TYPE_CHECKING:
    import sqlite3

FORMAT = 2  # Format 1 is the same, without grants for a project.
_BUSY_SECONDS = 20
_FIELDS = ("answer", "kind", "action", "place", "agent", "routine", "cwd")


def store_path() -> str:
    return os.path.join(folders.state_folder(), "grants.sqlite")


def stored_grants() -> list[Grant]:
    """Oldest first."""
    if not os.path.exists(store_path()):
        return []
    with _transaction("DEFERRED") as database:
        if not _has_table(database):
            return []
        rows = database.execute("SELECT id, terms FROM grants ORDER BY rowid")
        return [_from_row(*row) for row in rows]


def save(grant: Grant) -> Grant:
    """The grant with its id. One that is stored already keeps the id that it has."""
    shows_a_key = grant.kind is Kind.KEY and grant.action != USE and grant.answer != "placeholders"
    if not is_stored(grant) or shows_a_key or grant.kind is Kind.OWN:
        raise StoplineError(f"a {grant.answer} grant of kind {grant.kind} can't be stored")
    # As JSON, because a path need not be valid UTF-8, and SQLite's text must be.
    terms = json.dumps({field: getattr(grant, field) for field in _FIELDS + ("project",) * bool(grant.project)})
    with _transaction("IMMEDIATE") as database:
        if not _has_table(database):
            database.execute("CREATE TABLE grants (id TEXT PRIMARY KEY, terms TEXT NOT NULL UNIQUE)")
        database.execute(f"PRAGMA user_version = {FORMAT}")
        while not (row := database.execute("SELECT id FROM grants WHERE terms = ?", (terms,)).fetchone()):
            database.execute("INSERT OR IGNORE INTO grants VALUES (?, ?)", (f"g{os.urandom(3).hex()}", terms))
    return _from_row(row[0], terms)


def revoke(id: str) -> bool:
    if not (id.isascii() and os.path.exists(store_path())):
        return False
    with _transaction("IMMEDIATE") as database:
        return _has_table(database) and database.execute("DELETE FROM grants WHERE id = ?", (id,)).rowcount > 0


def _from_row(id: str, terms: str) -> Grant:
    fields = json.loads(terms)
    return Grant(**fields | {"kind": Kind(fields["kind"])}, id=id)


def _has_table(database: "sqlite3.Connection") -> bool:
    version = database.execute("PRAGMA user_version").fetchone()[0]
    if not 0 <= version <= FORMAT:
        raise StoplineError(f"{store_path()} has format {version}, and this Stopline reads {FORMAT}; upgrade Stopline")
    return bool(version)


@contextlib.contextmanager
def _transaction(locking: str) -> Iterator["sqlite3.Connection"]:
    import sqlite3

    try:
        folders.private_folder()
        with contextlib.closing(sqlite3.connect(store_path(), _BUSY_SECONDS, isolation_level=None)) as database:
            database.execute(f"BEGIN {locking}")
            yield database
            database.execute("COMMIT")
    except (OSError, sqlite3.OperationalError) as error:
        raise StoplineError(f"can't use the grant store {store_path()}: {error}") from error
    except (sqlite3.DatabaseError, ValueError, KeyError, TypeError) as error:
        raise StoplineError(
            f"the grant store {store_path()} is damaged ({error}); move it away to start anew"
        ) from error
