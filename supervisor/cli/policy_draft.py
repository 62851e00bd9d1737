"""Trying a draft with no session, for `policy preview --draft`."""

from collections.abc import Sequence

from ..commands.matching import addresses
from ..policy.message_gate import Draft, GateStep, people_and_rooms
from ..policy.model import Kind, Request
from ..session.plan import Options, make_plan
from ..session.prediction import predictor_for
from ..settings.model import PolicyOptions

_CONVERSATION = "conversation"


def try_draft(
    options: PolicyOptions, action: str, to: Sequence[str], text: str, is_reply: bool, has_read: bool
) -> tuple[str, list[GateStep]]:
    """A heading, and the gate's steps followed by what the stop line and the stored grants make of them."""
    plan = make_plan(Options((), options), launching=False)
    predictor, autonomy = predictor_for(plan), plan.settings.autonomy
    outbox, readings = predictor.classifier.outbox, [_CONVERSATION] * has_read
    draft = Draft(action, *people_and_rooms(addresses(list(to))), text, True, is_reply, _CONVERSATION)
    decision = outbox.decide(draft, readings)
    stop_line = Request(Kind.STOP_LINE, action, "the draft", "it sends a message")
    _, verdict = predictor.verdict(outbox.requests(draft, stop_line, readings))
    crossing = f"new: {', '.join(decision.new)}" if decision.new else "whom it reaches can't be told"
    result = {"allow": "it is sent", "ask": f"a card of kind {verdict.kind}", "deny": f"refused: {verdict.reason}"}
    steps = list(decision.steps)
    if decision.outcome != "abstain":
        steps.append(GateStep("stop line", crossing if decision.new or decision.is_unclear else "nobody is new"))
    whose = f"agent {autonomy.agent}" if autonomy.agent else "no agent (--agent NAME brings in whom it has messaged)"
    heading = f"Profile {plan.settings.profile.name}, mode {autonomy.mode}, {whose}"
    return heading, [*steps, GateStep("result", result[verdict.verdict])]
