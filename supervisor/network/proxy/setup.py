"""Finding the proxies that the user has set, and pointing the session at a relay in front of each."""

import contextlib
import os
import socket
from collections.abc import Callable
from typing import TYPE_CHECKING

from ...base.text import text_of
from ...state.command import Command
from ...state.known_secrets import KnownSecrets
from ...state.live_policy import LivePolicy
from ..dns.listener import ADDRESS

if TYPE_CHECKING:
    from .address import Proxy

_VARIABLES = frozenset(
    {"http_proxy", "https_proxy", "ftp_proxy", "all_proxy", "pip_proxy", "cargo_http_proxy"}
    | {f"{tool}_{name}" for tool in ("npm_config", "yarn") for name in ("proxy", "http_proxy", "https_proxy")}
)
_SETTINGS = (".gitconfig", ".config/git/config", ".npmrc", ".config/pip/pip.conf", ".pip/pip.conf", ".curlrc")
_MAX_SETTINGS_BYTES = 1 << 18


def point_at_relays(
    command: Command, secrets: KnownSecrets, view: LivePolicy, say: Callable[[str], None]
) -> tuple[Command, dict["Proxy", socket.socket]]:
    """Also returns where each proxy's relay listens. It runs before the forks, so it starts no thread."""
    variables = {
        name: secrets.revealed(value)  # The relay needs the proxy's real password.
        for name, value in command.environment.items()
        if value and name.lower() in _VARIABLES
    }
    texts = (text_of(os.path.join(view.policy.layout.home, name), _MAX_SETTINGS_BYTES) for name in _SETTINGS)
    settings = [text for text in texts if "proxy" in text]
    if not variables and not settings:
        return command, {}
    from . import address

    listeners: dict[Proxy, socket.socket] = {}
    pointed = {}
    for name, url in [*variables.items(), *(("", url) for text in settings for url in address.named_in(text))]:
        if not (found := address.parse(url)):
            if name:
                say(f"{name} is not an HTTP or SOCKS proxy's URL, so cards can't name the hosts behind it")
            continue
        scheme, proxy = found
        if proxy not in listeners:
            listeners[proxy] = _listener()
        if name:
            pointed[name] = f"{scheme}://{ADDRESS}:{listeners[proxy].getsockname()[1]}"
    # Where one proxy is named both with a login and without, a direct connect gets the login.
    for proxy in sorted(listeners, key=lambda proxy: proxy.login is not None):
        for host in address.spellings(proxy.host):
            view.post(LivePolicy.add_redirect, (host, proxy.port), (ADDRESS, listeners[proxy].getsockname()[1]))
    return command._replace(environment=command.environment | pointed), listeners


def _listener() -> socket.socket:
    listener = socket.socket()
    with contextlib.suppress(OSError):  # Where loopback is down, the proxy is then out of the session's reach.
        listener.bind((ADDRESS, 0))
    listener.listen(1024)
    return listener
