"""Bringing edited rules and revoked grants into a running session."""

import threading

from ..approval import grant_store
from ..approval.approvals import Approvals
from ..base.errors import StoplineError
from ..settings.load import reload_rules
from ..settings.model import PolicyOptions
from ..state.live_policy import LivePolicy
from .discover_machine import with_real_paths
from .plan import Plan

_WATCH_AFTER_SECONDS = 0.25  # The engine's start comes first.


def follow_settings(options: PolicyOptions, plan: Plan, approvals: Approvals, ended: threading.Event) -> None:
    def reload() -> None:
        try:
            approvals.grants.load_stored()
            ruleset = with_real_paths(reload_rules(options, plan.layout.workspace, plan.settings), plan.layout)
        except StoplineError as error:
            approvals.warn(f"the last good settings stay in force: {error}")
        else:
            if ruleset != approvals.view.policy.ruleset:
                approvals.view.post(LivePolicy.replace_rules, ruleset)
                approvals.reconsider()

    if not ended.wait(_WATCH_AFTER_SECONDS):
        from ..settings.watch import watch

        stop = watch([*plan.settings.files, grant_store.store_path()], reload)
        reload()
        ended.wait()
        stop()
