"""Who each agent has messaged with approval, and is therefore never new to it."""

import fcntl
import os
from collections.abc import Callable, Iterable

from ..base import folders, json_store
from ..base.errors import StoplineError
from ..policy.message_gate import canonical

FORMAT = 1


def store_path() -> str:
    return os.path.join(folders.state_folder(), "recipients.json")


def known_recipients() -> dict[str, list[str]]:
    """By agent."""
    return json_store.read(store_path(), FORMAT, _by_agent) or {}


def _by_agent(stored: dict[str, dict[str, list[str]]]) -> dict[str, list[str]]:
    return {agent: [canonical(name) for name in names] for agent, names in stored["agents"].items()}


def remember(agent: str, recipients: Iterable[str]) -> None:
    _change(lambda known: known | {agent: sorted({*known.get(agent, ()), *map(canonical, recipients)})})


def forget(recipient: str, agent: str | None = None) -> bool:
    """For one agent, or for all. False if it was not known."""
    return _change(
        lambda known: {
            holder: [name for name in names if name != canonical(recipient) or agent not in (None, holder)]
            for holder, names in known.items()
        }
    )


def _change(edit: Callable[[dict[str, list[str]]], dict[str, list[str]]]) -> bool:
    try:
        with open(os.path.join(folders.private_folder(), "recipients.lock"), "wb") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            before = known_recipients()
            if (after := edit(before)) != before:
                json_store.write(store_path(), FORMAT, agents=after)
            return after != before
    except OSError as error:
        raise StoplineError(f"can't write {store_path()}: {error.strerror}") from error
