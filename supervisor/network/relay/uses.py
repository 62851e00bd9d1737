"""Asking whether secrets may go to a server, and recording that they went."""

from collections.abc import Iterable, Mapping, Sequence

from ...classify.secret_uses import Site, use_request
from ...policy.model import USE, Asker, Request
from ...state.known_secrets import KnownSecrets, Secret
from ..clients import Clients


class Uses:
    def __init__(self, clients: Clients, secrets: KnownSecrets, allowed: Mapping[str, Sequence[str]]) -> None:
        self.secrets, self._clients, self._allowed = secrets, clients, allowed

    def requests(self, used: Iterable[Secret], site: Site, what: str) -> list[Request]:
        """For `Clients.refusal`. `what` names the request or the login."""
        autonomy = self._clients.view.policy.autonomy
        return [use_request(secret, site, what, self._allowed.get(secret.name, ()), autonomy) for secret in used]

    def record(self, used: Iterable[Secret], site: Site, asker: Asker, **details: str | int | None) -> None:
        for name in dict.fromkeys(secret.name for secret in used):
            fields = {"action": USE, "target": f"{name} at {site}", "secret": name, "host": site.host}
            self._clients.approvals.record({"event": "use", **fields, **details, "program": asker.program})
