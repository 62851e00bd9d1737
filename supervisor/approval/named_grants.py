"""A grant made by naming its place, with no card: from `stopline allow`, the phone or an editor."""

import ipaddress
import os
import time

from ..base.errors import StoplineError
from ..base.text import quoted
from ..policy.grants import PATH_ACTIONS, TASK_SECONDS
from ..policy.model import Grant, Kind
from ..settings import patterns
from ..settings.yaml_tree import look_up, unknown
from ..syntax.endpoint import split_port

# the word: (the row that the grant answers, the request's action)
ACTIONS = {
    "read": (Kind.EXTERNAL, "read"),
    "write": (Kind.EXTERNAL, "write"),
    "edit": (Kind.EXTERNAL, "write"),
    "delete": (Kind.STOP_LINE, "delete"),
    "run": (Kind.EXTERNAL, "run"),
    "network": (Kind.NETWORK, "connect"),
    "connect": (Kind.NETWORK, "connect"),
    "socket": (Kind.SOCKET, "socket"),
    "command": (Kind.COMMAND, "command"),
    "tool": (Kind.TOOL, "tool"),
    "message": (Kind.STOP_LINE, "message"),
    "post": (Kind.STOP_LINE, "post"),
    "pay": (Kind.STOP_LINE, "pay"),
}


def grant_for(action: str, place: str, always: bool = False) -> Grant:
    """For the task, or with `always` for good and for every agent. No such grant ever answers for a key."""
    found = look_up(action, ACTIONS)
    if found is None:
        raise StoplineError(unknown("action", action, ACTIONS))
    kind, action = found
    if not place.strip() or "\0" in place:
        raise StoplineError(f"name the place where {action} is allowed")
    if "*" in place and not (action in PATH_ACTIONS and os.path.lexists(place)):
        raise StoplineError(f"{quoted(place)} is a pattern; name one place, or write a rule in the settings")
    if action in PATH_ACTIONS and not (action == "socket" and place.startswith("@")):
        place = os.path.realpath(os.path.expanduser(place))
    elif action == "connect":
        place = _host(place)
    elif action == "command":
        place = _program(place)
    expires = None if always else time.time() + TASK_SECONDS
    return Grant("always" if always else "task", kind, action, place, expires=expires)


def _host(place: str) -> str:
    problem = patterns.network_problem(place) or ("/" in place and "a range needs a `network` rule in the settings")
    if problem:
        raise StoplineError(f"bad host {quoted(place)}: {problem}")
    host, port = split_port(place.lower())
    if ":" in host:
        host = str(ipaddress.ip_address(host))
        return f"[{host}]:{port}" if port else host
    return host.rstrip(".") + (f":{port}" if port else "")


def _program(place: str) -> str:
    name = os.path.basename(place)
    if place.split() != [place] or not name:
        raise StoplineError(f"name a program, such as git; for {quoted(place)}, write a `bash` rule in the settings")
    return name
