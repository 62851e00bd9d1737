"""From the requests of one act to its card."""

import os
import time
from collections.abc import Sequence

from ..audit.sessions import SessionInfo
from ..policy import matrix
from ..policy.engine_commands import SHELLS
from ..policy.model import USE, Asker, Autonomy, Effect, Kind, Request
from .card import Card

_MAX_TARGETS_SHOWN = 200
_MAX_SCRIPT_SHOWN = 200
_SETUP_LABELS = {"install": "Enable", "update": "Update"}


def card_for(request: Request, asker: Asker, session: SessionInfo, autonomy: Autonomy) -> Card:
    choices = matrix.choices(request, autonomy)
    place = request.place
    if request.kind is Kind.KEY and request.action != USE and place and asker.executable:
        place += f", for {os.path.basename(asker.executable)} {asker.script[:_MAX_SCRIPT_SHOWN]}".rstrip()
    shown = [effect for effect in request.effects if _is_worth_showing(effect, request, asker)]
    lines = (each.target if each.action == request.action else f"{each.action} {each.target}" for each in shown)
    also = list(dict.fromkeys(lines))
    if len(also) > _MAX_TARGETS_SHOWN:
        also[_MAX_TARGETS_SHOWN:] = [f"and {len(also) - _MAX_TARGETS_SHOWN:,} more"]
    setup_labels = ("once", _SETUP_LABELS.get(request.action, "Confirm")), ("deny", "Cancel")
    return Card(
        os.urandom(4).hex(),
        session.id,
        str(request.kind),
        request.action,
        request.target,
        asker.program,
        asker.command,
        asker.cwd,
        request.reason,
        choices,
        place,
        tuple(also),
        request.loss,
        request.highlight,
        request.alternative,
        setup_labels if request.kind is Kind.SETUP else (),
        session.workspace or "",
        time.time(),
    )


def merged(requests: Sequence[Request]) -> Request:
    """The gravest, with the others as further things that its card shows."""
    first = requests[0]
    effects = [effect for each in requests for effect in (Effect(each.kind, each.action, each.target), *each.effects)]
    loss = dict.fromkeys(line for each in requests for line in each.loss)
    return first._replace(effects=tuple(dict.fromkeys(effects[1:])), loss=tuple(loss))


def _is_worth_showing(effect: Effect, request: Request, asker: Asker) -> bool:
    is_implied = effect.kind is Kind.COMMAND or (effect.kind is Kind.EDIT and request.kind is not Kind.EDIT)
    is_part_of_it = effect.action != request.action and request.action in ("delete", "run") and effect.action == "read"
    is_part_of_it &= request.action == "run" or asker.program not in SHELLS
    return (
        not is_implied
        and not is_part_of_it
        and effect[1:] != (request.action, request.target)
        and (effect.target != request.place or effect.action == "delete")
        and effect.action != "connect"
    )
