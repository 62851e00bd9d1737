"""Telling which protocol a server speaks, if it is a database's. Each function gives its name, or nothing."""

import contextlib
import functools
import itertools
import os
import re
from collections.abc import Callable, Iterator

from ..base import data_cache
from ..kernel import procfs
from ..syntax import globs

_UID_COLUMN, _INODE_COLUMN = 7, 9  # of /proc/net/tcp
_UNIX_INODE_COLUMN = 6
_HOST_AND_PORT = re.compile(r"(\[[^]]*\]|[^,:]+):(\d{1,5})")
protocols = data_cache.on_demand("databases.yaml")


def _having(key: str, value: str | int) -> str:
    return next((name for name, known in protocols().items() if value in known[key]), "")


def by_port(port: int) -> str:
    return _having("ports", port)


def by_client(executable: str) -> str:
    return _having("clients", os.path.basename(executable))


def by_socket_name(path: str) -> str:
    name = os.path.basename(path)
    named = (each for each, known in protocols().items() if any(globs.matches(name, glob) for glob in known["sockets"]))
    return next(named, "")


def in_url(url: str) -> Iterator[tuple[tuple[str, int], str]]:
    """Each host and port that a URL names, with the protocol. Also for `jdbc:postgresql://` and `mysql+pymysql://`."""
    scheme, _, rest = url.lower().partition("://")
    if protocol := _having("schemes", scheme.removeprefix("jdbc:").partition("+")[0]):
        for host, port in _HOST_AND_PORT.findall(rest.partition("/")[0].rpartition("@")[2]):
            yield (host.strip("[]"), int(port)), protocol


def by_listener(inode: int, address: int | str) -> str:
    """For a TCP socket with its port, or for a unix socket's path."""
    inodes = [str(inode)] if isinstance(address, int) else _bound_to(address)

    @functools.cache
    def owners() -> set[int]:
        """Only on need, since the kernel takes 10 ms to list its TCP sockets."""
        if isinstance(address, int):
            found = {int(row[_UID_COLUMN]) for row in _rows("tcp", "tcp6") if row[_INODE_COLUMN] == str(inode)}
        else:
            found = {os.stat(address).st_uid}
        return found - {0, os.getuid()}  # Those run all kinds of servers.

    found = _having("servers", _holder(inodes, owners, _is_a_server))
    return found or (_behind_docker(address) if isinstance(address, int) else "")


def _bound_to(path: str) -> list[str]:
    """The inodes of the unix sockets. A name that is relative, or is from a container, may stand for any namesake."""
    named = [row for row in _rows("unix") if os.path.basename(row[-1]) == os.path.basename(path)]
    exact = [row for row in named if row[-1][0] == "/" and os.path.realpath(row[-1]) == os.path.realpath(path)]
    return [row[_UNIX_INODE_COLUMN] for row in exact or named]


def is_a_container_engine(path: str) -> bool:
    """It tells an engine's socket from another of such a name, without connecting to it."""
    programs = data_cache.load("containers.yaml")["programs"]
    return bool(_holder(_bound_to(path), lambda: {os.stat(path).st_uid}, programs.__contains__))


def _is_a_server(name: str) -> bool:
    return bool(_having("servers", name))


def _rows(*tables: str) -> Iterator[list[str]]:
    for table in tables:
        with contextlib.suppress(OSError), open(f"/proc/net/{table}", errors="surrogateescape") as file:
            yield from (line.split() for line in file.read().splitlines()[1:])


def _holder(inodes: list[str], owners: Callable[[], set[int]], is_wanted: Callable[[str], bool]) -> str:
    """Another user's descriptors can't be listed, but a database has an account of its own."""
    wanted = {f"socket:[{inode}]" for inode in inodes}
    for process in procfs.everyone():
        with contextlib.suppress(OSError):
            if is_wanted(process.name) and _holds(process.pid, wanted, owners):
                return process.name
    return ""


def _holds(pid: int, sockets: set[str], owners: Callable[[], set[int]]) -> bool:
    try:
        for number in os.listdir(f"/proc/{pid}/fd"):
            with contextlib.suppress(FileNotFoundError):
                if os.readlink(f"/proc/{pid}/fd/{number}") in sockets:
                    return True
    except PermissionError:
        return os.stat(f"/proc/{pid}").st_uid in owners()
    return False


def _behind_docker(port: int) -> str:
    for pid in (process.pid for process in procfs.everyone() if process.name == "docker-proxy"):
        with contextlib.suppress(OSError, KeyError, ValueError):
            words = procfs.arguments(pid)
            options = dict(itertools.pairwise(words))
            if options["-host-port"] == str(port):
                return by_port(int(options["-container-port"]))
    return ""
