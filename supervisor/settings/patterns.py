"""Checking patterns when they are read, because a pattern that can never match is a rule silently lost."""

import re

from ..base.text import quoted
from ..syntax.endpoint import split_port

_HOST = r"(\*\.)?([\w-]{1,63}\.)*[\w-]{1,63}\.?"
_NETWORK_FORMS = "host, *.host, host:port, [IPv6]:port, a CIDR range or *"


def path_problem(pattern: str) -> str | None:
    first = pattern.partition("/")[0]
    if first.startswith("~") and first != "~" and re.match(r"~[\w.]", first):
        return f"write a home folder as ~/ or in full; did you mean {quoted('~/' + pattern[1:])}?"
    if first.startswith("$") and first not in ("$HOME", "${HOME}") and re.match(r"\$[{A-Za-z_]", first):
        return "only $HOME is expanded; write the folder in full"
    if "\\" in pattern and re.match(r"~\\|[A-Za-z]:\\", pattern):
        return "separate folders with /"
    if "{" in pattern and re.search(r"\{[^{},]*,[^{}]*\}", pattern):
        return "braces are not expanded; write one pattern for each name"
    if pattern.startswith("!"):
        return "a pattern can't be negated; add a later pattern with the other verdict"
    return None


def with_whole_segments(pattern: str) -> str:
    """The matcher knows `**` only as a whole segment, so `**.pem` is spelt `**/*.pem`, and `notes/` `notes/**`."""
    if pattern.endswith("/"):
        pattern += "**"
    return re.sub(r"(?<![^/])\*\*(?=[^/*])", "**/*", pattern) if "**" in pattern else pattern


def network_problem(pattern: str) -> str | None:
    if url := re.match(r"[a-zA-Z]+://(?:[^/@]*@)?([^/?#]+)", pattern):
        return f"name a host, not a URL; did you mean {quoted(url[1])}?"
    host, port = split_port(pattern)
    if port not in (None, "*") and not _is_port(port or ""):
        return "a port is a number from 1 to 65535"
    if re.fullmatch(r"[\d.]+|.*[:/].*", host):
        return _address_problem(host)
    if host != "*" and (len(host) > 255 or not re.fullmatch(_HOST, host)):
        return f"write {_NETWORK_FORMS}"
    return None


def listen_problem(pattern: str) -> str | None:
    if pattern == "*" or _is_port(pattern):
        return None
    host, port = split_port(pattern)
    if port is None or not _is_port(port) or "/" in host or (host != "*" and _address_problem(host)):
        return "write a port from 1 to 65535, address:port or *"
    return None


def _is_port(text: str) -> bool:
    return bool(re.fullmatch(r"[1-9][0-9]{0,4}", text)) and int(text) < 65536


def _address_problem(address: str) -> str | None:
    import ipaddress

    try:
        interface = ipaddress.ip_interface(address)
    except ValueError:
        return f"write {_NETWORK_FORMS}"
    if interface.ip != interface.network.network_address:
        return f"the range has host bits set; did you mean '{interface.network}'?"
    return None
