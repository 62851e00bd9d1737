"""From a name or an address that is to be reached to its requests."""

import contextlib
import errno
import functools
import os
import re
import socket
from collections.abc import Callable
from typing import Any
from urllib.parse import urlsplit

from ..base.errors import StoplineError
from ..kernel import sockets
from ..kernel.libc import fail
from ..policy import hosts
from ..policy.model import BROWSER, Asker, Kind, Request, Rule
from ..policy.policy import Policy
from ..state.live_policy import LivePolicy, SessionConstants
from ..state.shared_memory import Fact, Mark
from ..syntax.endpoint import USUAL_PORTS
from . import code_listeners
from .opening import may_open

DNS_PORT = 53
THIS_MACHINE = "localhost"  # in a redirect, it stands for every address of this machine
_RESOLVED_STUBS = ("127.0.0.53", "127.0.0.54")
_PROBE_SECONDS = 0.05


def host_request(
    view: LivePolicy, host: str, port: int | None, asker: Callable[[], Asker], is_local: bool = False
) -> Request | None:
    """None for the engine's telemetry and the like, which is refused with no card, and only logged."""
    request, engine = view.policy.hosts.request(host, port, is_local), view.engine_of(asker)
    if (payment := view.policy.hosts.payment_request(host, port)) and not may_open(view, asker(), port or 443, [host]):
        return payment
    names = (host, "localhost") if request.place.partition(":")[0] == "localhost" else (host,)

    def is_listed(patterns: tuple[str, ...]) -> bool:
        wanted = [(pattern, port or hosts.split_endpoint(pattern)[1]) for pattern in patterns]
        return any(hosts.matches(pattern, name, own_port) for pattern, own_port in wanted for name in names)

    if request.kind is Kind.NETWORK and is_listed(engine.hosts) and asker().is_engine:
        # A verdict for every host is not meant to cut the engine off from its model.
        tightening = tuple(rule for rule in request.tightening if not is_general(rule))
        return request._replace(
            kind=Kind.FREE, rule=None if is_general(request.rule) else request.rule, tightening=tightening
        )
    if is_listed(engine.quiet_hosts) and asker().is_engine and view.decide(request, asker).verdict != "allow":
        view.note_quiet_refusal("connect", request.target, asker().program)
        return None
    return request


def page_request(policy: Policy, url: str, login_pages: tuple[str, ...]) -> Request:
    """The browser has the person's logins, so a rule that allows the host does not answer this."""
    parts, traits = urlsplit(url), frozenset({BROWSER})
    if re.split(r"[?#]", url)[0] in login_pages:
        return Request(Kind.FREE, "open", url, "it is the engine's own login page", traits=traits)
    if not parts.hostname or "@" in parts.netloc or "\\" in parts.netloc:
        raise StoplineError("browsers disagree on which host that address names")
    against = policy.hosts.request(parts.hostname, parts.port or USUAL_PORTS[parts.scheme]).rules_saying("ask", "deny")
    reason = "it opens in your own browser, outside the sandbox"
    return Request(Kind.NETWORK, "open", url, reason, parts.netloc.lower(), tightening=against, traits=traits)


def is_general(rule: Rule | None) -> bool:
    return rule is not None and rule.pattern in (None, "*")


def is_for_a_resolver(view: LivePolicy, destination: tuple[Any, ...]) -> bool:
    return destination[1] == DNS_PORT and plain(destination)[0] in resolvers(view.setup)


def resolvers(setup: SessionConstants) -> list[str]:
    """Whatever is sent to port 53 of these addresses goes to our stub."""
    return _as_the_kernel_spells((setup.resolver[0], *setup.nameservers, *_RESOLVED_STUBS))


@functools.cache
def _as_the_kernel_spells(addresses: tuple[str, ...]) -> list[str]:
    return [str(address) for address in map(hosts.parse_address, addresses) if address]


def is_own_server(view: LivePolicy, destination: tuple[Any, ...]) -> bool:
    """Whether it is the DNS stub or the relay for a proxy."""
    return plain(destination) in (view.setup.resolver, *view.redirects.values())


def plain(destination: tuple[Any, ...]) -> tuple[str, int]:
    return destination[0].removeprefix("::ffff:").partition("%")[0], destination[1]


def relay_for(view: LivePolicy, host: str, port: int, is_local: bool) -> tuple[str, int] | None:
    """Our relay, if this is one of the user's proxies."""
    spellings = (host, *names_of(view, host), *((THIS_MACHINE,) if is_local else ()))
    return next(filter(None, (view.redirects.get((each, port)) for each in spellings)), None)


def remote_requests(view: LivePolicy, asker: Callable[[], Asker], address: hosts.Address, port: int) -> list[Request]:
    """An address is judged by the name that led to it. It counts too if it is special, or if a rule names it."""
    bare = host_request(view, str(address), port, asker) or fail(errno.EACCES)
    names = names_of(view, str(address))
    if not names:
        return [bare]
    named = _likeliest(view, asker, names, port) or fail(errno.EACCES)
    is_ruled = any(rule and hosts.is_network(rule.pattern) for rule in (bare.rule, *bare.tightening))
    if is_ruled:
        is_enough = view.decide(bare, asker).verdict == "allow" and view.decide(named, asker).verdict == "ask"
        if is_enough and named.kind is Kind.NETWORK and named.rule is None:
            return [bare]
    elif view.policy.hosts.is_special(address) and (named.kind is not Kind.FREE or bare.kind is Kind.KEY):
        # `"*": deny` is about hosts that no rule names, and this one has a name.
        bare = bare._replace(rule=bare.rule if bare.rule and bare.rule.verdict == "allow" else None, tightening=())
    else:
        return [named]
    return [
        named._replace(reason=f"{named.reason}, at {address}"),
        bare._replace(reason=f"{named.place} leads here, and {bare.reason}"),
    ]


def _likeliest(view: LivePolicy, asker: Callable[[], Asker], names: list[str], port: int) -> Request | None:
    """Many names can share an address, and nothing tells which of them is meant."""
    first = None
    for request in filter(None, (host_request(view, name, port, asker) for name in names)):
        if len(names) == 1 or view.decide(request, asker).verdict == "allow":
            return request
        first = first or request
    return first


def names_of(view: LivePolicy, address: str) -> list[str]:
    return [*view.names_of.get(address, ()), *_hosts_file().get(address, ())]


@functools.cache
def _hosts_file() -> dict[str, list[str]]:
    """These names are never looked up, so the stub does not see them."""
    names: dict[str, list[str]] = {}
    with contextlib.suppress(OSError), open("/etc/hosts", errors="replace") as file:
        for words in (line.partition("#")[0].lower().split() for line in file):
            if words and not words[0].startswith("0."):  # A block list can have a million lines of 0.0.0.0.
                names.setdefault(str(hosts.parse_address(words[0])), []).extend(words[1:])
    return names


def local_requests(
    view: LivePolicy,
    asker: Callable[[], Asker],
    kind: int,
    address: hosts.Address,
    port: int,
    identify: Callable[[int], None] | None = None,
) -> list[Request]:
    """For an address of this machine. Where nobody listens, nobody is asked.

    A worker must `identify` a listener, by its inode, through the control process.
    """
    if not port:
        return []
    inode = sockets.receiver_inode(kind, address.packed, port)
    if inode is None and _sees_sockets(kind, view.setup.resolver):
        if kind == socket.SOCK_DGRAM:
            return []
        # A firewall rule may pass the port on, as Docker's do. Or a server may have started this moment.
        if sockets.refuses(address, port, _PROBE_SECONDS):
            fail(errno.ECONNREFUSED)
        inode = sockets.receiver_inode(kind, address.packed, port)
    if inode is not None and view.shared.marks.has(Mark.SOCKET, inode):
        return []
    if os.path.exists(f"{view.setup.ports_folder}/{port}"):
        return [Request(Kind.OWN, "connect", hosts.endpoint(str(address), port), "it is Stopline's own page")]
    request = host_request(view, str(address), port, asker, is_local=True) or fail(errno.EACCES)
    if inode is not None and request.kind is Kind.NETWORK:
        if not view.shared.marks.has(Mark.IDENTIFIED_LISTENER, inode):
            identify(inode) if identify else code_listeners.identify(view, inode, port)
        if kind == socket.SOCK_DGRAM and view.shared.facts.has(Fact.TAKES_LOCK_REQUESTS, inode):
            return []
        if kind == socket.SOCK_STREAM and view.shared.facts.has(Fact.RUNS_CODE, inode):
            request = _as_a_way_out(request, port)
    names = view.names_of.get(str(address))
    return [request._replace(reason=f"{names[0]} leads here, and {request.reason}") if names else request]


def _as_a_way_out(request: Request, port: int) -> Request:
    """A rule for the whole of localhost was not meant for this."""
    rule = request.rule
    is_meant = rule and (rule.verdict != "allow" or (rule.pattern or "").endswith(f":{port}"))
    reason = "it is a build daemon, a debugger or a notebook, which runs code outside the sandbox on request"
    return request._replace(
        kind=Kind.PROTECTED, reason=reason, rule=rule if is_meant else None, basis="protected.yaml: listeners"
    )


@functools.cache
def _sees_sockets(kind: int, resolver: tuple[str, int]) -> bool:
    """A kernel without sock_diag also finds nothing. Our own stub is always there to be found."""
    return sockets.receiver_inode(kind, socket.inet_aton(resolver[0]), resolver[1]) is not None
