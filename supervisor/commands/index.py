"""Which programs and hosts the command rules speak of. This is on the start-up path, so it parses next to nothing."""

import functools
import os
import re
from typing import Any

from ..base import data_cache, folders
from ..settings.yaml_tree import read_source

HOSTS = "<hosts>"  # stands for a program's name where rules are about web requests
ANY_HOST = "*"  # Its rules are no reason to open a connection.
UNKNOWN = "<unknown>"  # stands for every program that no file names

# Shipped files keep these keys on one line each, so that finding a program's file needs no YAML parser.
_HEADING = r"\n- (programs|wrappers|others|hosts): (.*)"
_VARIANT = re.compile(r"(python|pypy|ruby|php|node|perl|pip)(?:js|[\d.]+[a-z]?)|(mkfs)\..+")


class Index:
    def __init__(self) -> None:
        self.shipped: dict[str, list[str]] = {}  # a program's name, and the files that speak of it
        self.users: list[tuple[str, dict[str, Any]]] = []  # each entry of the user's own files, with its file
        self.watched: frozenset[str] = frozenset()
        self.hosts: tuple[str, ...] = ()


def program_name(argv0_or_path: str) -> str:
    name = argv0_or_path.rpartition("/")[2].removesuffix(".exe")
    variant = _VARIANT.fullmatch(name)
    return (variant[1] or variant[2]) if variant else name


def watched_programs() -> frozenset[str]:
    """The programs whose exec must be judged. Raises StoplineError if one of the user's rule files is faulty."""
    return index().watched


def ruled_hosts() -> tuple[str, ...]:
    """Patterns of the hosts that rules name."""
    return index().hosts


def payment_hosts() -> tuple[str, ...]:
    """Patterns (`host` or `*.host`) of the hosts that do nothing but move money."""
    entries = [*data_cache.load("commands", "payments.yaml"), *(entry for _, entry in index().users)]
    return tuple(
        host
        for entry in entries
        if any(rule["action"] == "pay" and "path" not in rule for rule in entry.get("rules", ()))
        for host in entry.get("hosts", "").split()
    )


def index() -> Index:
    return _index(os.environ.get("HOME"), os.environ.get("XDG_CONFIG_HOME"))


@functools.cache
def _index(*_what_locates_the_config_folder: str | None) -> Index:
    built = Index()
    files = _rule_files(folders.shipped("profiles", "commands"))
    versions = [(path, (status := os.stat(path)).st_size, status.st_ctime_ns) for path in files]
    built.shipped, watched, hosts = data_cache.cached("headings", repr(versions).encode(), lambda: _headings(files))
    for path in _rule_files(os.path.join(folders.config_folder(), "commands")):
        for entry in _users_entries(path):
            built.users.append((path, entry))
            watched.update(map(program_name, entry.get("programs", "").split()))
            hosts.update(entry.get("hosts", "").lower().split())
    built.watched, built.hosts = frozenset(watched), tuple(sorted(hosts - {ANY_HOST}))
    return built


def _headings(files: list[str]) -> tuple[dict[str, list[str]], set[str], set[str]]:
    """The files that speak of each name, the programs, and the hosts."""
    families: dict[str, list[str]] = {}
    found: dict[str, set[str]] = {"programs": set(), "hosts": set()}
    for path in files:
        for key, value in re.findall(_HEADING, f"\n{(read_source(path) or b'').decode()}"):
            for name in [HOSTS] if key == "hosts" else value.split():
                if (family := os.path.basename(path)) not in families.setdefault(name, []):
                    families[name].append(family)
            found.setdefault(key, set()).update(value.strip('"').split())
    return families, found["programs"], found["hosts"]


def _rule_files(folder: str) -> list[str]:
    names = folders.names_in(folder)
    return [f"{folder}/{name}" for name in names if name.endswith((".yaml", ".yml")) and not name.startswith(".")]


def _users_entries(path: str) -> list[dict[str, Any]]:
    source = read_source(path) or b""

    def parse() -> list[dict[str, Any]]:
        from .rule_files import checked_entries

        return checked_entries(path, source)

    return data_cache.cached(path, source, parse)
