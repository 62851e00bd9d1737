"""Taking the engine's own keys out of the environment of what it starts, in the moment before the exec."""

import contextlib
import os
import struct
import time
from collections.abc import Iterator

from ..kernel import memory, procfs
from ..kernel.procfs import Stat
from ..state.shared_memory import Fact
from .call import Call

_START_STACK, _ENV_END = 25, 48  # among the fields of /proc/PID/stat after the name
_EXEC_SECONDS = 1.0


@contextlib.contextmanager
def kept_back(call: Call, caller: Stat, address: int, is_shell: bool) -> Iterator[None]:
    """Around letting the exec through. An MCP server may have a key of its own under the same name, and keeps it."""
    engine = call.view.setup.engine
    if not is_shell and call.worker.processes.is_housekeeping([caller]):
        # These start while the engine's other threads read its environment. No command can look into them.
        call.view.shared.facts.note(Fact.HAS_CREDENTIALS, caller.identity)
        yield
        return
    call.view.shared.names.take(alone=True)  # Two spawns at once may share one environment.
    try:
        entries = memory.read_strings(call.thread, address)
        pointers = struct.unpack(f"{len(entries)}P", call.read(address, 8 * len(entries)))
        private = {
            pointer: entry
            for pointer, entry in zip(pointers, entries, strict=True)
            if entry in engine.private_entries or (is_shell and entry.partition("=")[0] in engine.secret_variables)
        }
        stack = _first_stack(caller.pid) if private and caller.is_fresh_fork else ()
        if any(pointer in stack for pointer in (address, *pointers)):
            with _hidden_for_now(call, caller, private):
                yield
        else:
            kept = [pointer for pointer in pointers if pointer not in private]
            if private:
                memory.write(call.thread, address, struct.pack(f"{len(kept) + 1}P", *kept, 0))
            yield
    finally:
        call.view.shared.names.release()


def _first_stack(pid: int) -> range:
    """Where the kernel put the environment that the process was started with."""
    fields = procfs.read(f"/proc/{pid}/stat").rpartition(b") ")[2].split()
    return range(int(fields[_START_STACK]), int(fields[_ENV_END]))


@contextlib.contextmanager
def _hidden_for_now(call: Call, caller: Stat, private: dict[int, str]) -> Iterator[None]:
    """After vfork, this is the engine's own `environ`, which it must get back as it was."""
    for pointer in private:
        memory.write(call.thread, pointer, b"\0")
    try:
        yield
    finally:
        deadline = time.monotonic() + _EXEC_SECONDS
        with contextlib.suppress(OSError):
            while (now := procfs.stat(caller.pid)).is_fresh_fork and now.state != "Z" and time.monotonic() < deadline:
                time.sleep(0.0002)
        with contextlib.suppress(OSError):
            for pointer, entry in private.items():
                text = os.fsencode(entry)
                if memory.read(caller.parent, pointer, len(text)) == b"\0" + text[1:]:
                    memory.write(caller.parent, pointer, text[:1])
