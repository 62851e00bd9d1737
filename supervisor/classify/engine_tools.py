"""From a call of one of an engine's own tools to its requests, for hooks and `stopline acp` alike."""

from collections.abc import Iterator
from urllib.parse import urlsplit

from ..policy.command_rules import covered_by_a_command
from ..policy.model import ALWAYS_ASKS, READ_ONLY, Kind, Request
from ..policy.policy import Policy
from ..policy.rules import Matched
from ..syntax.endpoint import USUAL_PORTS

SETUP_REASONS = {
    "install": "it installs a skill, which later sessions will follow",
    "update": "it changes a skill, which later sessions will follow",
    "propose": "it sets up a routine, which will run without you",
    "trust": "it trusts a folder, whose settings can then run code",
    "connect-app": "it connects an app to the agent",
}
_CHANGING = ("edit", "patch", "")


def tool_request(policy: Policy, action: str, name: str, spelled: str, matched: Matched) -> Request:
    """`action` is empty for a tool that no preset knows. What that does in the workspace is part of it."""
    return Request(
        Kind.TOOL,
        "tool",
        spelled,
        "it is one of the engine's tools, and this level asks about each",
        name,
        *matched,
        effects=() if action else covered_by_a_command(policy, [])[1:],
        traits=frozenset(() if action in _CHANGING else {READ_ONLY}),
    )


def page_requests(policy: Policy, name: str, spelled: str, url: str) -> Iterator[Request]:
    """ValueError if it is no URL."""
    yield (tool := tool_request(policy, "webfetch", name, spelled, policy.rules.match("webfetch", url)))
    parts = urlsplit(url.rstrip(".,;)"))
    if parts.hostname:
        host = policy.hosts.request(parts.hostname, parts.port or USUAL_PORTS.get(parts.scheme, 443))
        # A rule that names the page has named its host.
        names_it = tool.rule and tool.rule.verdict == "allow" and parts.hostname in (tool.rule.pattern or "")
        yield host._replace(rule=tool.rule) if names_it and not host.rule else host


def setup_request(action: str, target: str) -> Request:
    traits = frozenset({ALWAYS_ASKS} if action == "connect-app" else ())
    return Request(Kind.SETUP, action, target, SETUP_REASONS[action], traits=traits)
