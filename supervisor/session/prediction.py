"""What a session here would make of an act, with no session."""

from ..approval.grant_store import stored_grants
from ..classify.classifier import Classifier
from ..classify.predict import Predictor
from ..state.live_policy import SessionConstants
from .plan import Plan
from .setup import live_policy


def predictor_for(plan: Plan) -> Predictor:
    view = live_policy(plan, plan.layout, SessionConstants(plan.engine, "", ""))
    view.replace_grants(stored_grants())
    return Predictor(Classifier(view, plan.settings, plan.environment))
