"""What a session's settings come to, in words: the matrix's column, and the profile's other terms."""

from ..base.text import size
from ..policy.decide import decide
from ..policy.grants import Grants
from ..policy.model import Kind, Request, Rule, Source
from .model import Limits, Settings

# (the row in words, its kind, its action, the permission map that governs it and those that can only tighten it)
_ROWS = (
    ("Read the workspace", Kind.FREE, "read", ("read",)),
    ("Edit the workspace", Kind.EDIT, "write", ("edit",)),
    ("The engine's commands", Kind.COMMAND, "command", ("bash",)),
    ("Engine and MCP tools", Kind.TOOL, "tool", ("mcp",)),
    ("Read files outside", Kind.EXTERNAL, "read", ("external_directory", "read")),
    ("Write files outside", Kind.EXTERNAL, "write", ("external_directory", "edit")),
    ("A new host or port", Kind.NETWORK, "connect", ("network",)),
    ("A unix socket", Kind.SOCKET, "socket", ("socket",)),
    ("A signal to an outsider", Kind.SIGNAL, "signal", ()),
    ("Losing work", Kind.DESTRUCTIVE, "delete", ("destructive",)),
    ("Ways out of the sandbox", Kind.PROTECTED, "write", ()),
    ("The stop line", Kind.STOP_LINE, "delete", ()),
    ("Keys and passwords", Kind.KEY, "read", ()),
    ("Stopline's own files", Kind.OWN, "write", ()),
)
_WORDS = {"allow": "go", "ask": "ask", "deny": "deny"}


def column(settings: Settings) -> dict[tuple[str, Kind], str]:
    """What each row comes to where no narrower pattern and no grant speaks."""
    lists = (settings.ruleset.rules, *settings.ruleset.tightening)
    cells = {}
    for words, kind, action, maps in _ROWS:
        rule, *tightening = [_general_rule(rules, name, kind) for rules in lists for name in maps] or [None]
        request = Request(kind, action, "", "", rule=rule, tightening=tuple(filter(None, tightening)))
        verdict = decide(request, settings.autonomy, Grants())
        cell = "record only" if verdict.source is Source.DRY_RUN else _WORDS[verdict.verdict]
        has_patterns = any(each.action in maps and not _is_general(each, kind) for rules in lists for each in rules)
        warns = verdict.warning and cell == "go"
        cells[words, kind] = cell + ", with a warning" * warns + ", or by rule" * has_patterns
    return cells


def _general_rule(rules: tuple[Rule, ...], action: str, kind: Kind) -> Rule | None:
    return next((rule for rule in reversed(rules) if rule.action == action and _is_general(rule, kind)), None)


def _is_general(rule: Rule, kind: Kind) -> bool:
    """Whether it speaks for a whole row. The relative patterns of `read` and `edit` start at the workspace."""
    if rule.action in ("read", "edit"):
        return rule.pattern in (None, "/**") or (kind is not Kind.EXTERNAL and rule.pattern in ("**", "**/*"))
    return rule.pattern in (None, "*", "**", "**/*", "/**")


def terms(settings: Settings) -> dict[str, str]:
    profile, autonomy = settings.profile, settings.autonomy
    return {
        "level": autonomy.level,
        "mode": autonomy.mode,
        "never asks": "yes" if autonomy.never_ask else "no",
        "blocked topics": ", ".join(profile.blocked_topics) or "none",
        "always queued topics": ", ".join(profile.always_queue_topics) or "none",
        "asks when uncertain": "yes" if profile.prefer_ask_when_uncertain else "no",
        "limits": ", ".join(_limits(profile.limits)) or "none",
    }


def _limits(limits: Limits) -> list[str]:
    stated = (
        limits.wall_seconds and f"{limits.wall_seconds:,.0f} seconds",
        limits.processes and f"{limits.processes} processes",
        limits.memory_bytes and f"{size(limits.memory_bytes)} of memory",
        limits.file_bytes and f"{size(limits.file_bytes)} a file",
    )
    return [limit for limit in stated if limit]


def differences(selected: Settings, shown: Settings) -> list[str]:
    before, after = terms(selected), terms(shown)
    found = [f"{name}: {before[name]} -> {after[name]}" for name in after if before[name] != after[name]]
    old, new = selected.profile, shown.profile
    found += [f"drops the rule {rule}" for rule in old.rules if rule not in new.rules]
    found += [f"adds the rule {rule}" for rule in new.rules if rule not in old.rules]
    return found + ["other instructions"] * (old.instructions != new.instructions)
