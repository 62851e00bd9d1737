"""From a web request that is seen on the wire to its requests."""

import itertools

from ..commands.http_requests import HttpRequest
from ..commands.http_rules import judge_request
from ..policy.grants import is_carrying_out
from ..policy.model import ONE_REQUEST, Asker, Request
from .commands import Commands

_ALIKE = {"message": "post", "post": "message"}  # Rules for programs and for hosts may draw this line differently.
_numbers = itertools.count(1)


def wire_requests(commands: Commands, request: HttpRequest, asker: Asker) -> list[Request]:
    """None are needed if the command or tool call that sends it has been allowed to do such a thing."""
    finding = next(judge_request(request, commands.world, asker.cwd), None)
    if not finding:
        commands.note_reading([request.path, request.query])
        return []
    view, actions = commands.view, {finding.action, _ALIKE.get(finding.action), request.method.lower()}
    with view.lock:
        if any(is_carrying_out(action, view.grants, view.policy.autonomy, asker) for action in filter(None, actions)):
            return []
    identity = (0, next(_numbers))  # Each has a card of its own: two alike would pay twice.
    return [
        each._replace(traits=each.traits | {ONE_REQUEST}, identity=identity, effects=(), highlight=())
        for each in commands.requests(finding, asker.command)
    ]
