"""The relay as a session holds it. It is on the start-up path, so all else is loaded by the first need."""

from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING

from ...base.threads import Lazy, in_thread
from ...state.hand_overs import HandOver
from ...state.known_secrets import KnownSecrets
from ...state.live_policy import LivePolicy
from ..clients import MAX_AT_ONCE, Clients

if TYPE_CHECKING:
    from ...classify.classifier import Classifier
    from .authority import Authority
    from .server import Relay
    from .uses import Uses


class RelayService:
    def __init__(
        self,
        clients: Clients,
        classifier: "Callable[[], Classifier]",
        secrets: KnownSecrets,
        allowed: Mapping[str, Sequence[str]],
    ) -> None:
        self._clients, self._classifier, self._secrets, self._allowed = clients, classifier, secrets, allowed
        self._authority, self.loaded = Lazy(_make_authority), Lazy(self._make_relay)
        in_thread(self._take_connections)

    def publish_authority(self) -> None:
        if not self._clients.view.authority:
            self._clients.view.post(LivePolicy.set_authority, self._authority().certificate)

    def uses(self) -> "Uses":
        from .uses import Uses

        return Uses(self._clients, self._secrets, self._allowed)

    def close(self) -> None:
        if self.loaded.made:
            self.loaded.made.close()

    def _make_relay(self) -> "Relay":
        from .server import Relay

        return Relay(self._clients, self._classifier(), self.uses(), self._authority)

    def _take_connections(self) -> None:

        for handed in self._clients.view.shared.hand_overs:
            if not self._clients.spawn(self._take, handed):
                handed.doorway.close()
                handed.server.close()
                self._clients.tell(handed.asker, f"refused a connection: the relay takes {MAX_AT_ONCE:,} at most")

    def _take(self, handed: HandOver) -> None:
        with handed.doorway, handed.server:
            self.loaded().take(handed)


def _make_authority() -> "Authority":
    from .authority import Authority

    return Authority()
