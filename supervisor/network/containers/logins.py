"""Registry logins, which a client holds as placeholders and hands to the engine."""

import base64
import contextlib
import os
from collections.abc import Sequence
from typing import NamedTuple

from ...classify.containers import fields
from ...classify.containers.fields import Json, Malformed
from ...classify.secret_uses import Site
from ...policy import hosts
from ...policy.model import Request
from ...state.known_secrets import Secret
from ..http.messages import header
from .exchange import Exchange

_SECRET_FIELDS = ("password", "identitytoken", "registrytoken", "auth")


class RegistryLogin(NamedTuple):
    """It is only a draft until its requests are allowed."""

    fields: Json
    used: list[Secret]
    site: Site

    def requests(self, exchange: Exchange) -> list[Request]:
        return exchange.context.uses.requests(self.used, self.site, "the container engine's login")

    def record(self, exchange: Exchange) -> None:
        method, _, path = str(exchange.call).partition(" ")
        exchange.context.uses.record(self.used, self.site, exchange.asker, method=method, path=path)


def revealed(exchange: Exchange, given: Json, registry: str) -> RegistryLogin:
    """`registry` is where the engine will send it, whatever server the login itself names."""
    host, port = hosts.split_endpoint(registry)
    login = RegistryLogin(fields.folded(given, _SECRET_FIELDS, "a login"), [], Site("https", host, port or 443))
    for name in _SECRET_FIELDS:
        user, value = b"", fields.typed(login.fields.get(name), str, name).encode()
        with contextlib.suppress(ValueError):
            if name == "auth":
                user, _, value = base64.b64decode(value).partition(b":")
        if secret := exchange.context.uses.secrets.with_placeholder(value):
            login.used.append(secret)
            pair = base64.b64encode(user + b":" + os.fsencode(secret.plain)).decode()
            login.fields[name] = pair if name == "auth" else secret.plain
    return login


def with_login(exchange: Exchange, image: str, *requests: Request) -> Sequence[tuple[bytes, bytes]]:
    """The header to send for the image's registry, once these requests and its secret's use are allowed."""
    login = revealed(exchange, _decoded(exchange, b"x-registry-auth"), exchange.names.registry_of(image))
    exchange.require(*requests, *login.requests(exchange))
    login.record(exchange)
    return [(b"X-Registry-Auth", _encoded(login.fields))]


def for_a_build(exchange: Exchange) -> Sequence[tuple[bytes, bytes]]:
    """A client sends all its logins, needed or not. Those that would take a card are left out."""
    kept, view = {}, exchange.context.view
    for address, given in _decoded(exchange, b"x-registry-config").items():
        login = revealed(exchange, given, exchange.names.registry_at(address))
        if all(view.peek(each, exchange.asker).verdict == "allow" for each in login.requests(exchange)):
            login.record(exchange)
            kept[address] = login.fields
    return [(b"X-Registry-Config", _encoded(kept))]


def _decoded(exchange: Exchange, name: bytes) -> Json:
    try:
        return fields.parsed(base64.urlsafe_b64decode(header(exchange.sent.headers, name) + b"=="))
    except (ValueError, Malformed):
        return {}  # The engine, too, takes it for no login.


def _encoded(login: Json) -> bytes:
    return base64.urlsafe_b64encode(fields.written(login))
