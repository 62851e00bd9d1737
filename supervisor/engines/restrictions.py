"""Where the launch turns one of the engine's own guards off, what the user had set for it becomes our rules."""

from collections.abc import Iterator

from ..policy.model import Rule
from ..settings.model import Settings
from .resolve import ResolvedPreset


def restricted(settings: Settings, resolved: ResolvedPreset) -> Settings:
    held = dict(rules_for(resolved))
    if not held:
        return settings
    notice = f"Stopline's rules stand in for {resolved.preset.names[0]}'s {' and '.join(held)}"
    ruleset = settings.ruleset._replace(tightening=(*settings.ruleset.tightening, *held.values()))
    return settings._replace(ruleset=ruleset, notices=(*settings.notices, notice))


def rules_for(resolved: ResolvedPreset) -> Iterator[tuple[str, tuple[Rule, ...]]]:
    """Each restriction that holds, by name. Its rules are a list of their own, which can only tighten."""
    preset, choices = resolved.preset, resolved.choices
    for each in () if resolved.is_errand else preset.restrictions:
        if not choices.hold(each.when, each.unless):
            continue
        source = f"{preset.names[0]}'s {each.name}"
        patterns = [_as_ours(value) for value in choices.values(each.patterns)] if each.patterns else [None]
        rules = [
            Rule(action, spelling, verdict, source)
            for action, verdict in each.permission.items()
            for pattern in patterns
            for spelling in ([pattern, f"{pattern}/**"] if pattern and action != "network" else [pattern])
        ]
        if rules:
            yield each.name, tuple(rules)


def _as_ours(pattern: str) -> str:
    return pattern.removeprefix("./").replace("//", "/").rstrip("/") or "/**"
