"""A question to the person, and the contract of a surface where it can be answered."""

from typing import Any, NamedTuple, Protocol

LOCAL_ANSWERERS = ("terminal", "inbox", "web")
LOCAL_ONLY_ANSWERS = ("project", "always", "exact")


class Card(NamedTuple):
    """All of its text comes from the session, so each surface must show it as text and nothing more."""

    id: str
    session: str
    kind: str
    action: str
    target: str
    program: str
    command: str
    cwd: str
    reason: str
    choices: tuple[str, ...]
    place: str = ""  # what `task`, `always` and `routine` would cover
    also: tuple[str, ...] = ()  # further targets that the answer covers
    loss: tuple[str, ...] = ()
    highlight: tuple[str, ...] = ()  # the dangerous words of `command`
    alternative: str = ""
    labels: tuple[tuple[str, str], ...] = ()  # other words for answers, such as ("once", "Enable") on a setup card
    workspace: str = ""
    raised: float = 0.0  # seconds since the epoch

    def as_json(self) -> dict[str, Any]:
        return self._asdict()

    def for_remote(self) -> "Card":
        """The card as an approver program or a phone gets it."""
        return self._replace(choices=tuple(choice for choice in self.choices if choice not in LOCAL_ONLY_ANSWERS))


class Reply(Protocol):
    def __call__(self, answer: str, by: str, /, *, failure: str = "") -> bool:
        """False if it came too late, was not one of the card's choices, or could not be recorded.

        `failure` says what went wrong, where a program that should have answered did not.
        """


class Surface(Protocol):
    """Somewhere a card can be answered. Both methods are called from any thread, and must not block."""

    def show(self, card: Card, reply: Reply) -> None: ...

    def withdraw(self, card: Card, answer: str) -> None:
        """The card is closed: answered here or elsewhere, or with "" because nobody waits for it any more."""
