"""Asking whether secrets may go to a server, and recording that they went."""

from collections.abc import Iterable, Mapping, Sequence

from ...classify.secret_uses import Site, named_in, use_request
from ...kernel import procfs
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

    def foreseen(self, asker: Asker, host: Request) -> list[Request]:
        """Those that the asker's own arguments show. They share the card for a new `host`."""
        try:
            named = named_in(procfs.arguments(asker.lineage[0][0]), host.target, self.secrets)
        except OSError:
            return []
        requests = self.requests(*named, "its request") if named else []
        addition = f". The answer is also for {host.target}: {host.reason}"
        return [each._replace(reason=each.reason + addition) for each in requests]

    def record(self, used: Iterable[Secret], site: Site, asker: Asker, **details: str | int | None) -> None:
        for name in dict.fromkeys(secret.name for secret in used):
            fields = {"action": USE, "target": f"{name} at {site}", "secret": name, "host": site.host}
            self._clients.approvals.record({"event": "use", **fields, **details, "program": asker.program})
