"""Taking the engine's own keys out of the environment of what it starts, in the moment before the exec."""

import contextlib
import os
import struct
import time
from collections.abc import Iterator, Mapping

from ..kernel import memory, procfs
from ..kernel.procfs import Stat
from ..policy.engine import Engine
from ..state.shared_memory import Fact
from .call import Call

_EXEC_SECONDS = 1.0


@contextlib.contextmanager
def kept_back(call: Call, engine: Engine, caller: Stat, address: int, is_shell: bool) -> Iterator[None]:
    """Around letting the exec through."""
    if not is_shell and call.worker.processes.is_housekeeping([caller]):
        # These start while the engine's other threads read its environment. No command can look into them.
        call.view.shared.facts.note(Fact.HAS_CREDENTIALS, caller.identity)
        yield
        return
    call.view.shared.names.take(alone=True)  # Two spawns at once may share one environment.
    try:
        entries = memory.read_strings(call.thread, address)
        pointers = struct.unpack(f"{len(entries)}P", call.read(address, 8 * len(entries)))
        changes = {
            pointer: (os.fsencode(entry), os.fsencode(shown))
            for pointer, entry in zip(pointers, entries, strict=True)
            if (shown := _as_shown(entry, engine, is_shell, call.view.stand_ins)) != entry
        }
        stack = procfs.first_stack(caller.pid) if changes and caller.is_fresh_fork else ()
        if changes and not any(pointer in stack for pointer in (address, *pointers)):
            kept = [pointer for pointer in pointers if pointer not in changes or changes[pointer][1]]
            memory.write(call.thread, address, struct.pack(f"{len(kept) + 1}P", *kept, 0))
            changes = {pointer: change for pointer, change in changes.items() if change[1]}
        with _written_over(call, caller, changes) if changes else contextlib.nullcontext():
            yield
    finally:
        call.view.shared.names.release()


def _as_shown(entry: str, engine: Engine, is_shell: bool, stand_ins: Mapping[str, str]) -> str:
    """Empty to leave it out. An MCP server may have a key of its own under the same name, and keeps it."""
    name, _, value = entry.partition("=")
    is_private = entry in engine.private_entries or (is_shell and name in engine.secret_variables)
    key = value.rpartition(" ")[2]  # as in "Bearer KEY"
    if key in stand_ins and (name in engine.named_variables or not is_private):
        return entry.removesuffix(key) + stand_ins[key]
    return "" if is_private else entry


@contextlib.contextmanager
def _written_over(call: Call, caller: Stat, changes: dict[int, tuple[bytes, bytes]]) -> Iterator[None]:
    """After vfork, this may be the engine's own `environ`, which it must get back as it was."""
    for pointer, (_, shown) in changes.items():
        memory.write(call.thread, pointer, shown or b"\0")
    try:
        yield
    finally:
        deadline = time.monotonic() + _EXEC_SECONDS
        with contextlib.suppress(OSError):
            while (now := procfs.stat(caller.pid)).is_fresh_fork and now.state != "Z" and time.monotonic() < deadline:
                time.sleep(0.0002)
        with contextlib.suppress(OSError):
            for pointer, (real, shown) in changes.items() if caller.is_fresh_fork else ():
                if memory.read(caller.parent, pointer, len(real)) == (shown or b"\0" + real[1:]):
                    memory.write(caller.parent, pointer, real[: len(shown) or 1])
