"""Whether there is a reason to open a connection, and what it takes to pass one on unopened after all."""

import functools
import os
from collections.abc import Sequence
from enum import IntEnum

from ..base import data_cache
from ..commands.index import ruled_hosts
from ..kernel import procfs
from ..policy import hosts
from ..policy.model import Asker, Kind, Request
from ..state.live_policy import LivePolicy

_WEB_PORTS = (80, 443)
_MAX_ENVIRONMENT_BYTES = 1 << 18


class OpeningReason(IntEnum):
    """From the weakest to the strongest."""

    NONE = 0
    UNTIED_SECRET = 1  # The caller may hold a placeholder that could go anywhere.
    TIED_SECRET = 2
    STOP_LINE = 3


relay_data = data_cache.on_demand("relay.yaml")


def reason_to_open(view: LivePolicy, host: str, port: int) -> OpeningReason:
    if _has_rules(host, ruled_hosts()) and (port in _WEB_PORTS or view.policy.hosts.payment_request(host, port)):
        return OpeningReason.STOP_LINE
    if _has_rules(host, ruled_hosts()) or any(hosts.matches(each, host, port) for each in view.secrets_hosts):
        return OpeningReason.TIED_SECRET
    return OpeningReason.UNTIED_SECRET if view.has_untied_secret else OpeningReason.NONE


def may_open(view: LivePolicy, asker: Asker, port: int | None, names: Sequence[str] = ()) -> bool:
    """With no port, whether any connection may be. Of an engine's own, only those to its MCP servers are."""
    data = relay_data()
    if port in data["unopened_ports"] or os.path.basename(asker.executable) in data["unopened_programs"]:
        return False
    if not asker.is_known_engine:
        return True

    def is_among(patterns: Sequence[str]) -> bool:
        return any(hosts.matches(pattern, name, port) for pattern in patterns for name in names)

    engine = view.engine_of(lambda: asker)
    return bool(engine.tool_hosts) if port is None else is_among(engine.tool_hosts) and not is_among(engine.hosts)


def lacks_its_trust_variable(view: LivePolicy, asker: Asker) -> bool:
    """Some launchers pass on only a few variables, and some scripts name a file of their own."""
    if not (name := relay_data()["trust_by_variable"].get(os.path.basename(asker.executable))):
        return False
    entries = os.fsdecode(procfs.read(f"/proc/{asker.lineage[0][0]}/environ", _MAX_ENVIRONMENT_BYTES)).split("\0")
    path = next((entry.partition("=")[2] for entry in entries if entry.startswith(f"{name}=")), "")
    return not view.policy.paths.labels(os.path.realpath(os.path.join(asker.cwd, path))).is_trust_bundle


def unopened_request(reason: OpeningReason, host: str, port: int, asker: Asker, why: str) -> Request:
    place = f"{hosts.endpoint(host, port)} unopened, for {os.path.basename(asker.executable)}"
    if reason is OpeningReason.STOP_LINE:
        return Request(Kind.STOP_LINE, "pass", place, f"{why}; unopened, the stop line can't see what it sends", place)
    return Request(Kind.NETWORK, "pass", place, f"{why}; unopened, no secret is put into its requests", place)


@functools.lru_cache(4096)
def _has_rules(host: str, patterns: tuple[str, ...]) -> bool:
    is_named = any(hosts.matches(pattern, host, None) for pattern in patterns)
    return is_named and not any(hosts.matches(pattern, host, None) for pattern in relay_data()["customers_hosts"])
