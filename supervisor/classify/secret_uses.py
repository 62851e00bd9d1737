"""From a secret that is about to leave for a server to its request."""

from collections.abc import Iterable
from typing import NamedTuple

from ..policy import hosts
from ..policy.matrix import origin_of
from ..policy.model import USE, Autonomy, Kind, Origin, Request
from ..state.known_secrets import Secret
from ..syntax.endpoint import USUAL_PORTS
from .opening import relay_data

_MARK_CHARACTERS = 8


class Site(NamedTuple):
    """Where a yes for a secret holds."""

    scheme: str
    host: str
    port: int
    is_exposed: bool = False  # The way there is not encrypted, and leaves this machine.

    def __str__(self) -> str:
        port = None if self.port == USUAL_PORTS.get(self.scheme) else self.port
        return f"{self.scheme}://{hosts.endpoint(self.host, port)}"

    def is_among(self, patterns: Iterable[str]) -> bool:
        return any(hosts.matches(pattern, self.host, self.port) for pattern in patterns)


def use_request(secret: Secret, site: Site, what: str, allowed_hosts: Iterable[str], autonomy: Autonomy) -> Request:
    """`what` is the request or login that carries it. `allowed_hosts` are those that the settings give its name."""
    # Two secrets may share a name, and a yes for one must not send the other away from home. One that is at home may
    # be rotated without a new card.
    is_at_home = site.is_among(secret.hosts)
    mark = "" if is_at_home else f" (…{(secret.issued_for or secret.placeholder)[-_MARK_CHARACTERS:]})"
    place = f"{secret.name}{mark} at {site}"
    subject = f"a token that was issued for {secret.name}" if secret.issued_for else secret.name
    reason = f"{what} would carry {subject}, from {secret.source}"
    if (home := secret.hosts or vendors_hosts(secret)) and not site.is_among(home):
        reason += f". WARNING: it belongs to {', '.join(home[:3])}, not to {site.host}"
    if site.is_exposed:
        reason += ". WARNING: it would cross the network unencrypted"
    # A bare host in the settings is no consent to sending it in the clear.
    allowed = [each.removeprefix(f"{site.scheme}://") for each in allowed_hosts if "://" in each or not site.is_exposed]
    is_allowed = site.is_among(allowed) and origin_of(autonomy) is not Origin.CHANNEL_OTHER
    return Request(Kind.FREE if is_allowed else Kind.KEY, USE, place, reason, place, basis="placeholders")


def vendors_hosts(secret: Secret) -> tuple[str, ...]:
    known = (each["hosts"] for each in relay_data()["vendors"] if secret.value.startswith(tuple(each["prefixes"])))
    return tuple(next(known, ()))
