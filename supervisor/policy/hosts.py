"""Which row of the matrix a name or an address belongs to."""

import functools
import ipaddress
import re
import socket
from collections.abc import Mapping, Sequence

from ..syntax import globs
from ..syntax.endpoint import split_port
from .model import Effect, Kind, Request
from .rules import Matched, Rules

Address = ipaddress.IPv4Address | ipaddress.IPv6Address
_NAT64 = "64:ff9b::/96"
_NAME = r"(?=.{1,253}$)[a-z0-9_-]{1,63}(\.[a-z0-9_-]{1,63})*"
_LENIENCE = {"deny": 0, "ask": 1, "allow": 2}
_METADATA = "it is a cloud metadata service, which hands out this machine's credentials"


@functools.lru_cache(4096)
def parse_address(text: str) -> Address | None:
    """None for a name. An IPv4-mapped address is the IPv4 address."""
    try:
        address = ipaddress.ip_address(text.partition("%")[0])
    except ValueError:
        return None
    return getattr(address, "ipv4_mapped", None) or address


def reached_by(address: Address) -> Address:
    """Sent to 0.0.0.0 or ::, a packet goes to this machine."""
    if not address.is_unspecified:
        return address
    return ipaddress.ip_address("127.0.0.1" if address.version == 4 else "::1")


def canonical(host: str) -> str | None:
    """The one spelling of a name or address that is judged and passed on. None if it is neither."""
    host = host.lower().removesuffix(".") if host.isascii() else ""
    if ":" in host:
        address = None if "%" in host else parse_address(host)
    elif not re.fullmatch(_NAME, host):
        return None
    elif re.fullmatch(r"\d+|0x[0-9a-f]*", host.rpartition(".")[2]):
        try:
            address = ipaddress.IPv4Address(socket.inet_aton(host))  # 127.1 and 0x7f000001 are addresses too.
        except OSError:
            return None
    else:
        return host
    return str(reached_by(address)) if address else None


def is_loopback_name(name: str) -> bool:
    return name == "localhost" or name.endswith(".localhost")


def endpoint(host: str, port: int | None) -> str:
    return host if not port else f"[{host}]:{port}" if ":" in host else f"{host}:{port}"


def split_endpoint(text: str) -> tuple[str, int | None]:
    host, port = split_port(text)
    if port and port.isascii() and port.isdecimal() and len(port) <= 5:
        return host.strip("[]"), int(port)
    return text.strip("[]"), None


@functools.lru_cache(4096)
def _network(text: str) -> ipaddress.IPv4Network | ipaddress.IPv6Network | None:
    try:
        return ipaddress.ip_network(text, strict=False)
    except ValueError:
        return None


def is_network(pattern: str | None) -> bool:
    return pattern is not None and _network(split_endpoint(pattern)[0]) is not None


def opens_the_port(listening: Request) -> bool:
    return listening.rule is not None and not listening.rules_saying("deny")


def _is_in(address: Address, networks: Sequence[str]) -> bool:
    return any(address in network for network in map(_network, networks) if network)


def _behind_nat64(address: Address) -> Address:
    return ipaddress.IPv4Address(address.packed[-4:]) if _is_in(address, [_NAT64]) else address


def matches(pattern: str, host: str, port: int | None) -> bool:
    """With no port known, only a pattern without one matches."""
    wanted_host, wanted_port = split_endpoint(pattern.lower().removesuffix(":*"))
    if wanted_port not in (None, port):
        return False
    if _network(wanted_host):
        address = parse_address(host)
        return address is not None and _is_in(address, [wanted_host])
    return globs.matches(host, _in_ascii(wanted_host.rstrip(".")))


def _in_ascii(name: str) -> str:
    try:
        return name if name.isascii() else name.encode("idna").decode()
    except UnicodeError:
        return name


class HostPolicy:
    def __init__(self, rules: Rules, network: Mapping[str, list[str]], payment_hosts: Sequence[str]) -> None:
        self._rules, self._data, self._payment_hosts = rules, network, payment_hosts
        # Changed rules bring a new HostPolicy, so nothing here goes stale.
        self.request = functools.lru_cache(4096)(self._request)
        self.payment_request = functools.lru_cache(4096)(self._payment_request)
        self.is_special = functools.lru_cache(4096)(self._is_special)

    def is_route_probe(self, address: Address, port: int) -> bool:
        return not port or endpoint(str(address), port) in self._data["route_probes"]

    def _is_special(self, address: Address) -> bool:
        """Whether a name that leads here is not enough to allow it."""
        return self._is_metadata(address) or _is_in(_behind_nat64(address), self._data["local_networks"])

    def _is_metadata(self, address: Address) -> bool:
        return _is_in(_behind_nat64(address), self._data["metadata_addresses"])

    def _request(self, host: str, port: int | None, is_this_machine: bool = False) -> Request:
        """For a name or an address. Without a port, it is the lookup of the name that is judged."""
        host = canonical(host) or host.lower().rstrip(".")
        address = parse_address(host)
        if address.is_loopback if address else is_loopback_name(host):
            return self._local_request(host, port, "localhost", "127.0.0.1", "::1")
        if is_this_machine:
            return self._local_request(host, port)
        target = endpoint(host, port)
        request = Request(Kind.NETWORK, "connect", target, "it is a new host", host, *self._match(port, host))
        if self._is_metadata(address) if address else host in self._data["metadata_names"]:
            return request._replace(kind=Kind.KEY, reason=_METADATA, basis="network.yaml: metadata")
        if address and self.is_special(address):
            request = request._replace(reason="it is on your local network")
        # One program often reaches one host on several ports, and a lookup's card can't name any.
        return request._replace(effects=(Effect(Kind.NETWORK, "connect", host),)) if port else request

    def _payment_request(self, host: str, port: int | None) -> Request | None:
        """For a connection to a payment service that is not opened, and so could carry any payment."""
        host = canonical(host) or host
        service = next((pattern for pattern in self._payment_hosts if matches(pattern, host, port)), "")
        request = self.request(host, port)._replace(kind=Kind.STOP_LINE, reason="it is a payment service", effects=())
        return request._replace(place=service) if service else None

    def _local_request(self, host: str, port: int | None, *other_names: str) -> Request:
        reason = "it is a port on this machine that the session did not open"
        place = endpoint(other_names[0] if other_names else host, port)
        target, matched = endpoint(host, port), self._match(port, host, *other_names)
        effects = (Effect(Kind.NETWORK, "connect", place),) if place != target else ()
        return Request(Kind.NETWORK, "connect", target, reason, place, *matched, effects=effects)

    def _match(self, port: int | None, *names: str) -> Matched:
        matched = self._rules.last("network", lambda pattern: any(matches(pattern, name, port) for name in names))
        if port is not None:
            return matched
        # A name may be looked up if any of its ports may be reached.
        by_port = [self._match(own_port, *names) for own_port in self._ports_named_for(names[0])]
        return max([matched, *by_port], key=_lenience)

    def _ports_named_for(self, host: str) -> list[int]:
        ports: set[int] = set()

        def note(pattern: str) -> bool:
            if (port := split_endpoint(pattern)[1]) and matches(pattern, host, port):
                ports.add(port)
            return False

        self._rules.last("network", note)
        return sorted(ports)

    def listen_request(self, address: Address, port: int) -> Request:
        def is_named(pattern: str) -> bool:
            return pattern == str(port) or (not pattern.isdecimal() and matches(pattern, str(address), port))

        target = endpoint(str(address), port)
        reason = "it would take connections from other machines"
        return Request(Kind.NETWORK, "listen", target, reason, target, *self._rules.last("listen", is_named))


def _lenience(matched: Matched) -> float:
    """With no rule the level decides, which may ask or allow."""
    rule, tightening = matched
    return min([_LENIENCE[rule.verdict] if rule else 1.5, *(_LENIENCE[bound.verdict] for bound in tightening)])
