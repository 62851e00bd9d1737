"""Bringing edited rules and revoked grants into a running session."""

import threading

from ..approval import store
from ..approval.desk import Desk
from ..errors import StoplineError
from ..settings.load import reload_rules
from ..settings.model import PolicyOptions
from .plan import Plan
from .survey import with_real_paths

_WATCH_AFTER_SECONDS = 0.25  # The engine's start comes first.


def follow_settings(options: PolicyOptions, plan: Plan, desk: Desk, ended: threading.Event) -> None:
    def reload() -> None:
        try:
            desk.ledger.load_stored()
            ruleset = with_real_paths(reload_rules(options, plan.layout.workspace, plan.settings), plan.layout)
        except StoplineError as error:
            desk.warn(f"the last good settings stay in force: {error}")
        else:
            if ruleset != desk.view.policy.ruleset:
                desk.ledger.post("rules", ruleset)
                desk.reconsider()

    if not ended.wait(_WATCH_AFTER_SECONDS):
        from ..settings.watch import watch

        stop = watch([*plan.settings.files, store.store_path()], reload)
        reload()
        ended.wait()
        stop()
