"""Telling a port from its host. Settings need this at every start, when `hosts` would be slow to import."""

import re


def split_port(place: str) -> tuple[str, str | None]:
    """`host`, `host:port`, `[v6]:port` or a bare IPv6 address, as the host and the port."""
    if bracketed := re.fullmatch(r"\[([^]]*:[^]]*)\](?::(.*))?", place):
        return bracketed[1], bracketed[2]
    if place.count(":") == 1:
        host, _, port = place.partition(":")
        return host, port
    return place, None
