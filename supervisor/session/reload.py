"""Bringing edited rules and revoked grants into a running session."""

import threading

from ..approval import grant_store
from ..approval.approvals import Approvals
from ..base.errors import StoplineError
from ..settings.load import reload_rules
from ..settings.model import PolicyOptions
from ..settings.versions import versions_of
from ..state.live_policy import LivePolicy
from .discover_machine import with_real_paths
from .plan import Plan

_FIRST_LOOK_SECONDS = 0.25  # The engine's start comes first.
_LOOK_SECONDS = 0.05
_LOOKS_BEFORE_WATCHING = 100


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

    if ended.wait(_FIRST_LOOK_SECONDS):
        return
    seen = versions_of(files := [*plan.settings.files, grant_store.store_path()])
    reload()
    # To load the watcher costs as much as a short command does, so that waits for a change or a longer session.
    for _ in range(_LOOKS_BEFORE_WATCHING):
        if ended.wait(_LOOK_SECONDS):
            return
        if versions_of(files) != seen:
            break
    from ..settings.watch import watch

    stop = watch(files, reload)
    reload()
    ended.wait()
    stop()
