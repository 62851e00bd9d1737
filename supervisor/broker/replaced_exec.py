"""Running a script of ours in place of the program that an exec names: for an engine's launch, and for a browser.

An exec's arguments can't be made longer, but its path can be written over with /dev/fd/N, where N holds the script.
Another thread could change the call again before the kernel reads it. So an engine's real script, which holds its keys,
takes the place of N only at the process's next trapped call. That is the loader's first open, when nothing but the
kernel has had a hand in the new program, and what /proc says of it is true.
"""

import contextlib
import errno
import os
import re
from collections.abc import Mapping, Sequence

from ..kernel import files, memory, procfs
from ..kernel.libc import fail
from ..state.command import Command
from ..state.shared_memory import Fact
from ..state.started_engines import Arrival, PathInMemory
from .call import Call
from .subjects import EngineStart, WebPage
from .worker_state import WorkerState

_SHELL = "/bin/sh"
_SHORTEST_PATH = len("/dev/fd/99")
_UNCHECKED = "echo 'stopline: the engine was not started, because its process is traced or was changed' >&2; exit 126"
_WEB_ADDRESS = r"https?://[^\x00-\x20\x7f]{1,16000}"


def open_page(call: Call, address: int, path: str, arguments: Sequence[str]) -> None:
    """For a program that opens pages. With anything but a web address, it runs as it is."""
    match arguments:
        case [url] | ["open", url] if re.fullmatch(_WEB_ADDRESS, url) and len(path) >= _SHORTEST_PATH:
            call.consult_once(WebPage(url, call.works_for_the_engine()))
            # If the exec itself failed, its caller would go on to start a browser within the session.
            _redirect(call, address, "exit 4" if call.passes[WebPage] else "exit 0")


def start_engine(
    call: Call, address: int, path: str, name: str, words: list[str], variables: Mapping[str, str]
) -> None:
    if len(path) < _SHORTEST_PATH:
        return
    folder, file = os.path.split(os.path.join(cwd := call.cwd(), path))
    command = Command(os.path.join(os.path.realpath(folder), file), words, dict(variables), cwd, "")
    call.consult_once(EngineStart(name, command, PathInMemory(address, path, procfs.first_stack(call.thread).start)))
    if call.passes[EngineStart]:
        _redirect(call, address, _UNCHECKED)


def _redirect(call: Call, address: int, script: str) -> None:
    number = call.worker.listener.add_descriptor(call.id, call.hold(_script_file(script)))
    if len(path := f"/dev/fd/{number}") > len(call.path(address)):
        fail(errno.EMFILE)
    memory.write(call.thread, address, path.encode() + b"\0")


def _script_file(script: str) -> int:
    with files.closing(files.memory_file(os.fsencode(f"#!{_SHELL}\n{script}\n"))) as written:
        os.fchmod(written, 0o500)
        return os.open(files.own_link(written), os.O_RDONLY)


def on_arrival(worker: WorkerState, call: int, arrival: Arrival) -> None:
    """At a call of a process that is to become an engine. Only its first call after the exec counts."""
    facts, pid = worker.view.shared.facts, arrival.root[0]
    if facts.has(Fact.HAS_ARRIVED, arrival.call):
        return
    facts.note(Fact.HAS_ARRIVED, arrival.call)
    with contextlib.suppress(OSError):
        process, words = procfs.stat(pid), procfs.arguments(pid)
        given = re.fullmatch(rf"{_SHELL} /dev/fd/(\d+)", " ".join(words[:2]))
        if not (given and process.identity == arrival.root):
            return
        _restore_path(process.parent, arrival.path_at, words[1])
        is_fresh = process.threads == 1 and procfs.first_stack(pid).start != arrival.path_at.stack
        is_as_judged = all(
            arrival.variables.get(name) == value for name, value in procfs.variables(pid).items() if name
        )
        is_traced = procfs.field(procfs.read(f"/proc/{pid}/status"), b"TracerPid")
        if is_fresh and is_as_judged and not is_traced and os.path.samefile(f"/proc/{pid}/exe", _SHELL):
            facts.note(Fact.ENGINE_ROOT, arrival.root)
            with files.closing(_script_file(arrival.script)) as script:
                worker.listener.replace_descriptor(call, script, int(given[1]), os.O_CLOEXEC)


def _restore_path(parent: int, at: PathInMemory, written: str) -> None:
    """After vfork, it was the parent's memory that was written over."""
    with contextlib.suppress(OSError):
        if memory.read_path(parent, at.address) == written:
            memory.write(parent, at.address, os.fsencode(at.path)[: len(written) + 1])
