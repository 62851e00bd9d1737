"""Published ports, which are for this machine only unless a `listen` rule opens them."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from ...policy import hosts
from ...policy.model import Request
from . import fields
from .fields import Json, Malformed, typed


class Ports(NamedTuple):
    bindings: Json  # as the engine is to get them
    words: list[str]
    requests: list[Request]


def published(host: Json, exposed: Iterable[str], policy: hosts.HostPolicy, is_local: bool) -> Ports:
    """`exposed` are those that are to be published besides. On another machine, its loopback would be of no use."""
    wanted = {port if "/" in port else f"{port}/tcp": None for port in exposed}
    ports = Ports({}, [], [])
    for port, bindings in (wanted | typed(host.get("PortBindings"), dict, "PortBindings")).items():
        for binding in typed(bindings, list, "a port's bindings") or [{}]:
            binding = fields.folded(binding, ["HostIp", "HostPort"], "a port's binding")
            given, number = (typed(binding.get(name), str, name) for name in ("HostIp", "HostPort"))
            address = hosts.parse_address(given or "0.0.0.0")
            if address is None or not re.fullmatch(r"(\d{1,5}(-\d{1,5})?)?", number, re.ASCII):
                raise Malformed(f"{given}:{number} is not an address and a port")
            request = policy.listen_request(address, int(number) if number.isdecimal() else 0)
            if address.is_unspecified and is_local and not hosts.opens_the_port(request):
                given = str(address := hosts.reached_by(address))
            if not address.is_loopback:
                ports.requests.append(request)
            if (binding := {"HostIp": given, "HostPort": number}) not in ports.bindings.setdefault(port, []):
                ports.bindings[port].append(binding)
                ports.words.append(f"{port} at {address}:{number.lstrip('0') or 'any'}")
    return ports
