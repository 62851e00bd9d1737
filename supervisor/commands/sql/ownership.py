"""Which tables, schemas and databases are the session's to lose. The server itself says what a name stands for."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from ..model import Finding
from .names import CURRENT_DATABASE, Thing, is_test_database
from .steps import TOO_LONG, Creates, Enters, Loses, Renames, Step

Path = tuple[str, ...]  # a database, then a schema where there are schemas, then a table
_WORDS = {"sql-drop": ("drop", ""), "sql-drop-column": ("drop", ""), "sql-empty": ("delete", "every row of ")}


class Located(NamedTuple):
    path: Path
    exists: bool
    is_temporary: bool = False


Locator = Callable[[Thing, Enters | None], Located | None]


class Ownership:
    """For one server, and all the session's connections to it."""

    def __init__(self, on_made: Callable[[str], None]) -> None:
        self._on_made = on_made
        self._is_own: dict[Path, bool] = {}
        self._moved: set[Path] = set()  # where what is not the session's has been moved to

    def findings(self, steps: Iterable[Step], locate: Locator) -> Iterator[tuple[Finding, str]]:
        """Each with the database that it is in, if known. `locate` tells how things stood before the first step."""
        entered = None
        for step in steps:
            match step:
                case Enters():
                    entered = step
                case Creates(thing):
                    # Whether the statement then succeeds does not matter: if not, there is nothing to lose.
                    if (found := locate(thing, entered)) and not found.exists and found.path not in self._is_own:
                        self._note(found.path, True)
                case Renames(old, new):
                    self._rename(locate(old, entered), locate(new, entered))
                case Loses(harm):
                    located = [locate(thing, entered) for thing in harm.things or [CURRENT_DATABASE]]
                    at_stake = [found for found in located if not (found and self._may_go(found, harm.is_optional))]
                    if at_stake:
                        yield _in_plain_words(step), at_stake[0].path[0] if at_stake[0] else ""

    def _may_go(self, found: Located, is_optional: bool = False) -> bool:
        if found.is_temporary:
            return True
        # Something of the person's may have been moved into it.
        if any(path[: len(found.path)] == found.path for path in list(self._moved)):
            return False
        if is_test_database(found.path[0]):
            return True
        for length in range(len(found.path), 0, -1):
            if (is_own := self._is_own.get(found.path[:length])) is not None:
                return is_own
        return is_optional and not found.exists

    def _rename(self, old: Located | None, new: Located | None) -> None:
        is_own = old is not None and self._may_go(old)
        if new and not new.exists:
            self._note(new.path, is_own)
        if new and old and old.exists and not is_own:
            self._moved.add(new.path)
        if old and not is_own:  # A rollback may bring it back under its old name.
            self._note(old.path, False)

    def _note(self, path: Path, is_own: bool) -> None:
        self._is_own[path] = is_own
        if is_own:
            self._on_made(path[-1])


def _in_plain_words(step: Loses) -> Finding:
    if step is TOO_LONG:
        return step.finding()._replace(reason="it is too long to read", alternative="send it in smaller parts", loss=())
    verb, part = _WORDS[step.harm.rule]
    return step.finding()._replace(target=part + step.harm.what, reason=f"it would {verb} {part}{step.harm.what}")
