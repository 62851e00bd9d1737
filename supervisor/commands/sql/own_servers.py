"""Whether a database client may be pointed at a server or a database of the session's own.

A wrong yes costs little: each statement that reaches any other server is judged on the wire.
"""

import re

from ..invocation import Invocation
from ..matching import Sources, arguments_of
from ..rules import ProgramRules

_PORT = re.compile(r"(?:^|[\w\]]:|port=)(\d{2,5})(?![\w.@])")
_PATH_WITHIN = re.compile(r"(?:=|unix://)(/[^\s?&]*)")


def may_be_own(call: Invocation, entry: ProgramRules) -> bool:
    if call.machine or call.foreseen:
        return False
    *sources, usual_port = entry.server.split()
    named = Sources(call, arguments_of(call, entry)).each(" ".join(sources))
    ports = [int(port) for text in named for port in _PORT.findall(text)] or [int(usual_port)]
    paths = [path for text in named for path in _PATH_WITHIN.findall(text) or [text]]
    sockets = [*paths, *(f"{folder}/.s.PGSQL.{ports[0]}" for folder in [*paths, "/tmp"])]
    is_made = any(call.world.made_table(text.partition("?")[0].rpartition("/")[2]) for text in named)
    return is_made or call.world.serves(ports[0], [path for path in map(call.path, sockets) if path])
