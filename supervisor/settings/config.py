"""One settings file, checked and typed."""

import os

from ..base import folders
from ..base.text import quoted
from ..policy.model import Level, Mode, Rule
from ..syntax.globs import has_wildcard
from .model import Config
from .patterns import network_problem
from .permission import read_pattern, read_permission
from .yaml_tree import Node, decode, parse

LEVELS = {level.value: level for level in Level} | {
    "normal": Level.ASK,
    "accept-edits": Level.EDITS,
    "brave": Level.FULL,
}
MODES = {mode.value: mode for mode in Mode}
CACHES = {"workspace": "workspace", "shared": "shared"}
SWITCHES = ("trust_my_channel_messages", "approve_setup_requests")
KEYS = (
    "profile",
    "permission",
    "agent",
    "routine",
    "keys",
    "not_keys",
    "placeholders",
    "caches",
    *SWITCHES,
    "classifier",
    "own_accounts",
    "env",
    "secrets",
    "$schema",
)


def users_file() -> str:
    return os.path.join(folders.config_folder(), "config.yaml")


def read_config(source: bytes, file: str, users_own: bool = False) -> Config:
    fields = parse(decode(source, file), file).fields("setting", KEYS)
    absent = Node(None, 0, file)

    def items(name: str) -> list[Node]:
        return fields.get(name, absent).items()

    return Config(
        file=file,
        profile=fields["profile"].text("a profile's name") if "profile" in fields else None,
        profile_line=fields.get("profile", absent).line,
        rules=read_permission(fields.get("permission", absent), users_own),
        agents=_agents(fields.get("agent", absent), users_own),
        routines=_routines(fields.get("routine", absent)),
        keys=tuple(read_pattern(item, "read") for item in items("keys")),
        not_keys=tuple(_exact_path(item) for item in items("not_keys")),
        placeholders=tuple(read_pattern(item, "read") for item in items("placeholders")),
        caches=fields["caches"].choice("kind of caches", CACHES) if "caches" in fields else None,
        switches={name: fields[name].truth() for name in SWITCHES if name in fields},
        classifier=fields["classifier"].text("a command") if "classifier" in fields else None,
        own_accounts=read_phrases(fields.get("own_accounts", absent)),
        env=tuple(map(_variable_name, items("env"))),
        secrets={name.text("a name"): _secret(entry) for name, entry in fields.get("secrets", absent).entries()},
    )


def read_phrases(node: Node) -> tuple[str, ...]:
    """A list, or one text with commas between the phrases."""
    if node.is_text:
        pieces = node.value.replace(";", ",").replace("\n", ",").split(",")
        return tuple(filter(None, map(str.strip, pieces)))
    return tuple(item.text() for item in node.items())


def _named(node: Node, field: str) -> dict[str, Node]:
    """`NAME: {field: value}` entries, as each lower-case name's value."""
    found = {}
    for key, entry in node.entries():
        name = key.text("a name").lower()
        if name in found:
            raise key.error(f"{quoted(name)} is given twice")
        found[name] = entry.fields("setting", [field]).get(field, entry._replace(value=None))
    return found


def _agents(node: Node, users_own: bool) -> dict[str, tuple[Rule, ...]]:
    return {name: read_permission(value, users_own) for name, value in _named(node, "permission").items()}


def _routines(node: Node) -> dict[str, Level]:
    levels = _named(node, "level")
    return {name: value.choice("level", LEVELS) for name, value in levels.items() if value.value is not None}


def _variable_name(node: Node) -> str:
    name = node.text("a variable's name")
    if not name.replace(".", "_").replace("-", "_").isidentifier():
        raise node.error("env takes the names of variables, with no values or wildcards")
    return name


def _secret(node: Node) -> tuple[str, ...] | None:
    if node.is_text:
        node.choice("setting for a secret", {"real": "real"})
        return None
    hosts = []
    for item in node.fields("setting", ["hosts"], required=["hosts"])["hosts"].items():
        hosts.append(item.text("a host").lower())
        host = hosts[-1].rpartition("://")[2]
        if problem := "name the hosts that may have it" if host.split(":")[0] == "*" else network_problem(host):
            raise item.error(f"{quoted(hosts[-1])}: {problem}")
    return tuple(hosts)


def _exact_path(node: Node) -> str:
    path = read_pattern(node, "read")
    if has_wildcard(path):
        raise node.error(f"not_keys takes exact paths, and {quoted(path)} is a pattern")
    return path
