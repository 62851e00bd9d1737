"""Asking whether secrets may go to a server, and recording that they went."""

import contextlib
from collections.abc import Iterable, Mapping, Sequence

from ...classify.secret_uses import Site, use_request
from ...policy import hosts
from ...policy.model import USE, Asker, Effect, Kind, Request
from ...state.known_secrets import KnownSecrets, Secret
from ..clients import Clients


class Uses:
    def __init__(self, clients: Clients, secrets: KnownSecrets, allowed: Mapping[str, Sequence[str]]) -> None:
        self.secrets, self._clients, self._allowed = secrets, clients, allowed

    def requests(self, used: Iterable[Secret], site: Site, what: str) -> list[Request]:
        """For `Clients.refusal`. `what` names the request or the login."""
        autonomy = self._clients.view.policy.autonomy
        return [use_request(secret, site, what, self._allowed.get(secret.name, ()), autonomy) for secret in used]

    def with_foreseen(self, requests: Sequence[Request], asker: Asker) -> list[Request]:
        """The card for a new host also asks about the secrets that the asker is plainly about to send there."""
        view, uses, first = self._clients.view, [], requests[0]
        if first.kind is Kind.NETWORK and self.secrets and view.peek(first, asker).verdict == "ask":
            from ...classify.likely_uses import likely_uses

            (host, port), place = hosts.split_endpoint(first.target), first.place or first.target
            with contextlib.suppress(OSError):  # The program may have ended.
                for name in dict.fromkeys([host, hosts.split_endpoint(place)[0]]):
                    for secret, site in likely_uses(asker, name, list(self.secrets), view.shared.marks):
                        uses += self.requests([secret], site, "its request") if port in (None, site.port) else []
            addition, effects = f". The answer is also for {first.target}: {first.reason}", (Effect(*first[:2], place),)
            uses = [each._replace(reason=each.reason + addition, effects=effects) for each in uses]
        return [*uses, *requests]

    def record(self, used: Iterable[Secret], site: Site, asker: Asker, **details: str | int | None) -> None:
        for name in dict.fromkeys(secret.name for secret in used):
            fields = {"action": USE, "target": f"{name} at {site}", "secret": name, "host": site.host}
            self._clients.approvals.record({"event": "use", **fields, **details, "program": asker.program})
