"""Saying on a card whose port or address something is. The libraries are slow to load, and only a card needs them."""

import contextlib

from ..policy import hosts
from ..policy.model import Request

_RTN_LOCAL = 2


def described(request: Request) -> Request:
    host, port = hosts.split_endpoint(request.target)
    address = hosts.parse_address(host)
    if address is None:
        return request
    import pyroute2

    with contextlib.suppress(pyroute2.NetlinkError, OSError, LookupError), pyroute2.IPRoute() as routing:
        route = next(iter(routing.route("get", dst=host)))
        if route["type"] == _RTN_LOCAL:
            return request._replace(reason=request.reason + _listener(port))
        interface = next(iter(routing.link("get", index=route.get_attr("RTA_OIF")))).get_attr("IFLA_IFNAME")
        way = "by way of" if route.get_attr("RTA_GATEWAY") else "a neighbour on"
        return request._replace(reason=f"{request.reason} ({way} {interface})")
    return request


def _listener(port: int | None) -> str:
    import psutil

    with contextlib.suppress(psutil.Error):
        for found in psutil.net_connections():
            if found.pid and found.laddr and found.laddr.port == port and not found.raddr:
                return f" ({psutil.Process(found.pid).name()}, process {found.pid}, listens there)"
    return ""
