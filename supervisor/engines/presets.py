"""Engine presets: the shipped ones, and the user's own in the settings folder."""

import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from ..base import data_cache, folders
from ..base.errors import StoplineError
from ..base.text import with_texts
from ..policy.model import Outcome
from ..settings.permission import ACTIONS, VERDICTS
from ..settings.yaml_tree import Node, decode, parse, read_source, unknown

TOOL_ACTIONS = (
    *("bash", "read", "edit", "patch", "list", "glob", "grep", "webfetch", "websearch", "task", "skill", "todowrite"),
    *("question", "internal", "install", "update", "propose", "trust", "connect-app"),
)
_NEEDS = ("hooks", "notes", "root", "not_root", "gated_websearch", "started_within")
_PLACEHOLDER = r"\$\{(\w+)\}"

# Claude Code's, which other engines have taken up.
_REFUSAL = {
    "hookSpecificOutput": {
        "hookEventName": "PreToolUse",
        "permissionDecision": "deny",
        "permissionDecisionReason": "${reason}",
    }
}
_RESULT = {"hookSpecificOutput": {"hookEventName": "PostToolUse", "updatedToolOutput": "${result}"}}


class LaunchStep(NamedTuple):
    """Something to add to the launch."""

    needs: tuple[str, ...] = ()
    unless: tuple[str, ...] = ()  # flags of the user's that it would overrule
    unless_set: tuple[str, ...] = ()  # the same for the user's choices
    arguments: tuple[str, ...] = ()
    variables: Mapping[str, str] = {}
    settings: Mapping[str, Any] = {}
    folder: str = ""  # where a folder of the session's own holds `files`, if not in the hooks' folder
    files: Mapping[str, Any] = {}
    approves_in: tuple[str, ...] = ()  # the engine's permission modes in which the hook's yes stands for its prompt


class Restriction(NamedTuple):
    """A guard of the engine's that the user has set, and the rules that stand in for it."""

    name: str
    permission: Mapping[str, Outcome]
    when: tuple[str, ...] = ()
    unless: tuple[str, ...] = ()
    patterns: str = ""  # Its group gives the rules' patterns. With none, they hold for everything.


class Preset(NamedTuple):
    """examples/engine.yaml explains the fields."""

    version: str = ""
    names: tuple[str, ...] = ()
    programs: tuple[str, ...] = ()
    folders: Mapping[str, Mapping[str, str]] = {}
    state: tuple[str, ...] = ()
    readable: tuple[str, ...] = ()
    readable_if_new: tuple[str, ...] = ()
    scratch: tuple[str, ...] = ()
    credentials: tuple[str, ...] = ()
    secret_variables: tuple[str, ...] = ()
    hosts: tuple[str, ...] = ()
    login_pages: tuple[str, ...] = ()
    keyring: tuple[str, ...] = ()
    mcp_files: tuple[str, ...] = ()
    url_variables: tuple[str, ...] = ()
    settings_files: tuple[str, ...] = ()
    variable_files: tuple[str, ...] = ()
    url_pattern: str = ""
    key_pattern: str = ""
    variable_pattern: str = ""
    quiet_hosts: tuple[str, ...] = ()
    quiet_paths: tuple[str, ...] = ()
    quiet_updates: tuple[str, ...] = ()
    downloads: Mapping[str, tuple[str, ...]] = {}
    housekeeping: tuple[str, ...] = ()
    command_variables: tuple[str, ...] = ()
    wrappers: tuple[str, ...] = ()
    wraps_every_command: bool = False
    subcommands: tuple[str, ...] = ()
    installers: tuple[str, ...] = ()
    choice_files: tuple[str, ...] = ()
    project_files: tuple[str, ...] = ()
    choice_flags: Mapping[str, str] = {}
    restrictions: tuple[Restriction, ...] = ()
    added_folders: tuple[str, ...] = ()
    launch: tuple[LaunchStep, ...] = ()
    settings_flag: str = ""
    settings_variable: str = ""
    no_hooks_with: tuple[str, ...] = ()
    no_hooks_if: Mapping[str, str] = {}
    expects_hooks: bool = False
    plugins: tuple[str, ...] = ()
    refusal_reply: Mapping[str, Any] = _REFUSAL
    result_field: str = "tool_response"
    result_reply: Mapping[str, Any] = _RESULT
    shell_variable: str = ""
    shells: tuple[str, ...] = ()
    tools: Mapping[str, tuple[str, ...]] = {}  # the action, then the fields of the input that say on what
    skill_folders: tuple[str, ...] = ()
    trust_files: tuple[str, ...] = ()


def load_preset(name: str, preset_folders: Sequence[str]) -> Preset:
    """From the first of the folders that has it."""
    for path in (f"{folder}/{name}.yaml" for folder in preset_folders if "/" not in name):
        if (source := read_source(path)) is not None:
            preset = _preset(parse(decode(source, path), path), source)
            return preset._replace(names=(name, *preset.names))
    known = sorted(folders.preset_names())
    raise StoplineError(f"--engine: {unknown('preset', name, known)}. Your own go in {preset_folders[0]}")


def filled(value: Any, values: Mapping[str, Any]) -> Any:
    """With each ${name} replaced, at any depth. One that has no value is left, and one alone may be any value."""

    def fill(text: str) -> Any:
        if alone := re.fullmatch(_PLACEHOLDER, text):
            return values.get(alone[1]) or text
        return re.sub(_PLACEHOLDER, lambda match: values.get(match[1]) or match[0], text)

    return with_texts(value, fill)


def _preset(document: Node, source: bytes) -> Preset:
    def typed() -> Any:
        import yaml

        return yaml.load(source, yaml.CSafeLoader)

    def raw(name: str) -> Any:
        """A Node holds only text, and an engine's settings need their numbers and truth values."""
        return data_cache.cached(f"preset/{document.file}", source, typed).get(name)

    def steps(node: Node) -> tuple[LaunchStep, ...]:
        return tuple(_step(item, each) for item, each in zip(node.items(), raw("launch") or (), strict=False))

    readers: dict[str, Callable[[Node], Any]] = {
        **dict.fromkeys(
            ("credentials", "settings_files", "variable_files", "trust_files", "choice_files"), _each(_path)
        ),
        **dict.fromkeys(("state", "readable", "readable_if_new", "scratch"), _each(_path)),
        **dict.fromkeys(("url_pattern", "key_pattern", "variable_pattern"), _capturing),
        **dict.fromkeys(("settings_flag", "settings_variable", "result_field", "shell_variable", "version"), Node.text),
        "refusal_reply": lambda node: raw("refusal_reply") if node.entries() else {},
        "result_reply": lambda node: raw("result_reply") if node.entries() else {},
        "folders": _by_name(_folder),
        "downloads": _by_name(_each(Node.text)),
        "housekeeping": _each(_expression),
        "choice_flags": _by_name(Node.text),
        "restrictions": _each(_restriction),
        "added_folders": _each(_capturing),
        "wrappers": _each(_capturing),
        **dict.fromkeys(("wraps_every_command", "expects_hooks"), Node.truth),
        "launch": steps,
        "no_hooks_if": _by_name(_expression),
        "tools": _by_name(_tool),
    }
    fields = document.fields("preset field", Preset._fields)
    preset = Preset(**{name: readers.get(name, _each(Node.text))(node) for name, node in fields.items()})
    if any(step.settings for step in preset.launch) and not (preset.settings_flag or preset.settings_variable):
        raise fields["launch"].error("`settings` needs a `settings_flag` or a `settings_variable` to carry them")
    return preset


def _step(node: Node, typed: Any) -> LaunchStep:
    def as_typed(name: str) -> Callable[[Node], Any]:
        return lambda inner: typed.get(name, {}) if inner.entries() else {}

    readers: dict[str, Callable[[Node], Any]] = {
        "needs": _each(lambda need: need.choice("need", {name: name for name in _NEEDS})),
        "unless_set": _each(_expression),
        "variables": _by_name(Node.text),
        "folder": _path,
        "settings": as_typed("settings"),
        "files": as_typed("files"),
    }
    fields = node.fields("launch field", LaunchStep._fields)
    if "folder" in fields and "files" not in fields:
        raise node.error("`folder` needs its `files`")
    return LaunchStep(**{name: readers.get(name, _each(Node.text))(inner) for name, inner in fields.items()})


def _restriction(node: Node) -> Restriction:
    def permission(inner: Node) -> dict[str, Outcome]:
        return {action: each.choice("verdict", VERDICTS) for action, each in inner.fields("action", ACTIONS).items()}

    readers: dict[str, Callable[[Node], Any]] = {"name": Node.text, "permission": permission, "patterns": _capturing}
    fields = node.fields("restriction field", Restriction._fields)
    if not {"name", "permission"} <= fields.keys():
        raise node.error("a restriction needs its `name` and its `permission`")
    return Restriction(**{name: readers.get(name, _each(_expression))(inner) for name, inner in fields.items()})


def _each(read: Callable[[Node], Any]) -> Callable[[Node], Any]:
    return lambda node: tuple(map(read, node.items()))


def _by_name(read: Callable[[Node], Any]) -> Callable[[Node], Any]:
    return lambda node: {name.text(): read(value) for name, value in node.entries()}


def _path(node: Node) -> str:
    if not node.text("a path").startswith(("/", "~/", "${")):
        raise node.error("a path here starts with /, ~/ or ${name}")
    return node.text()


def _folder(node: Node) -> dict[str, str]:
    fields = node.fields("folder field", ("usual", "moved_to"))
    if "usual" not in fields:
        raise node.error("a folder needs its `usual` place")
    return {name: _path(inner) for name, inner in fields.items()}


def _expression(node: Node) -> str:
    node.text("a regular expression")
    try:
        re.compile(node.value, re.DOTALL)
    except re.error as error:
        raise node.error(f"not a regular expression: {error}") from None
    return str(node.value)


def _capturing(node: Node) -> str:
    if re.compile(_expression(node), re.DOTALL).groups != 1:
        raise node.error("this regular expression needs exactly one group")
    return str(node.value)


def _tool(node: Node) -> tuple[str, ...]:
    words = node.text("an action and the names of fields").split()
    if words[0] not in TOOL_ACTIONS:
        raise node.error(unknown("action", words[0], TOOL_ACTIONS))
    return tuple(words)
