"""What a session takes from the state folder and opens in it, while its processes start."""

import contextlib
from collections.abc import Sequence
from typing import NamedTuple

from ..approval.session_grants import SessionGrants
from ..audit.log import Log
from ..audit.sessions import SessionInfo
from ..state.live_policy import LivePolicy
from . import project_caches, temp_files
from .git_backstop import GitBackstop
from .plan import Plan


class Records(NamedTuple):
    log: Log
    grants: SessionGrants
    backstop: GitBackstop


def open_records(
    plan: Plan, info: SessionInfo, view: LivePolicy, log: Log, withheld: Sequence[str], cleanup: contextlib.ExitStack
) -> Records:
    """`withheld` are the variables that have placeholders."""
    cleanup.enter_context(project_caches.using(plan.layout.caches[0], plan.layout.workspace or plan.cwd))
    cleanup.enter_context(temp_files.carried_over(view.policy.layout, view.shared.marks))
    (grants := SessionGrants(view)).load_stored()
    log.write({"event": "start", **info._asdict(), "withheld": withheld, "keys": plan.settings.ruleset.keys})
    return Records(log, grants, GitBackstop(view, info, plan.environment))
