"""By way of a link in a container, a folder could be mounted at one path and what covers its keys at another."""

import base64
import json
import os
from collections.abc import Sequence
from datetime import datetime
from urllib.parse import urlencode

from ...base.folders import ancestors, is_within
from ...classify.containers.fields import Json
from ...classify.containers.host_config import Bind
from ..http.messages import header
from .exchange import Exchange

_MICROSECOND = 1.5e-6  # and a float's error


def link_on_the_way(exchange: Exchange, binds: Sequence[Bind]) -> str:
    for bind in (bind for bind in binds if set(dict(bind.covers)) - {bind.path}):
        for path in ancestors(bind.target)[:-1]:
            outer = [each for each in binds if is_within(path, each.target) and each is not bind]
            if _is_a_link_in(outer, path) if outer else _is_a_link(exchange, bind, path):
                return path
    return ""


def _is_a_link_in(outer: Sequence[Bind], path: str) -> bool:
    here = (os.path.normpath(os.path.join(each.path, os.path.relpath(path, each.target))) for each in outer)
    return any(os.path.realpath(each) != each for each in here)


def _is_a_link(exchange: Exchange, bind: Bind, path: str) -> bool:
    """The engine looks with the mounts in place. So a link to a folder above it shows only by what has landed there."""
    query = urlencode({"path": path})
    response = exchange.engine.call("HEAD", f"/containers/{exchange.call.subject}/archive?{query}")
    told: Json = json.loads(base64.b64decode(header(response.headers, b"x-docker-container-path-stat"), b"-_") or "{}")
    if path != bind.target and "mtime" in told:
        changed = datetime.fromisoformat(told["mtime"]).timestamp()
        if abs(changed - os.stat(bind.path).st_mtime) < _MICROSECOND:
            return True
    return told.get("linkTarget", "") not in ("", path)
