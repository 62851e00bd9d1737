"""Where a proxy is, and how to log in to it."""

import re
from typing import NamedTuple
from urllib.parse import unquote_to_bytes

from ...classify.hosts import THIS_MACHINE
from ...kernel import sockets
from ...policy import hosts
from ...syntax.endpoint import SOCKS_SCHEMES, USUAL_PORTS


class Proxy(NamedTuple):
    """It has no protocol, since many proxies speak both HTTP and SOCKS on one port."""

    host: str
    port: int
    login: tuple[bytes, bytes] | None = None
    uses_tls: bool = False


def parse(url: str) -> tuple[str, Proxy] | None:
    """The scheme that a client is to use with the relay, and the proxy."""
    found = re.fullmatch(r"(?:(\w+)://)?(?:([^:]*?)(?::(.*))?@)?([^@/]+)/?", url.strip())
    if not found or (scheme := (found[1] or "http").lower()) not in ("http", "https", *SOCKS_SCHEMES):
        return None
    if not (endpoint := parse_authority(found[4], USUAL_PORTS[scheme])):
        return None
    user, password = (unquote_to_bytes((part or "").encode(errors="surrogateescape")) for part in found.group(2, 3))
    proxy = Proxy(*endpoint, (user, password) if user or password else None, scheme == "https")
    return "http" if proxy.uses_tls else scheme, proxy


def parse_authority(text: str, usual_port: int = 0) -> tuple[str, int] | None:
    found = re.fullmatch(r"(?:\[([^\]]*:[^\]]*)\]|([^:\[\]]+))(?::([0-9]{1,5}))?", text)
    if not found:
        return None
    host, port = hosts.canonical(found[1] or found[2]), int(found[3] or usual_port)
    return (host, port) if host and 0 < port < 1 << 16 else None


def named_in(settings: str) -> list[str]:
    """The proxies in the settings of git, npm, pip or curl."""
    return re.findall(
        r"""(?m)^[ \t]*+(?:https?-|--)?proxy(?:[ \t]*+[=:]|[ \t])[ \t]*+["']?([^\s"'=][^\s"']*)""", settings
    )


def spellings(host: str) -> list[str]:
    """A proxy on this machine may well answer at each of its addresses."""
    return [host, THIS_MACHINE] if is_this_machine(host) else [host]


def is_this_machine(host: str) -> bool:
    address = hosts.parse_address(host)
    return sockets.is_this_machine(address) if address else hosts.is_loopback_name(host)
