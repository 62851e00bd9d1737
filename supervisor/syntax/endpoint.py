"""Telling a port from its host. Settings need this at every start, when `hosts` would be slow to import."""

import re

SOCKS_SCHEMES = ("socks", "socks4", "socks4a", "socks5", "socks5h")
USUAL_PORTS = {"http": 80, "ws": 80, "https": 443, "wss": 443, "ftp": 21, "ssh": 22} | dict.fromkeys(
    SOCKS_SCHEMES, 1080
)


def split_port(place: str) -> tuple[str, str | None]:
    """`host`, `host:port`, `[v6]:port` or a bare IPv6 address, as the host and the port."""
    if bracketed := re.fullmatch(r"\[([^]]*:[^]]*)\](?::(.*))?", place):
        return bracketed[1], bracketed[2]
    if place.count(":") == 1:
        host, _, port = place.partition(":")
        return host, port
    return place, None
