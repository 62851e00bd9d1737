"""The compiled filters. The table of calls is loaded and compiled only when it has changed."""

import functools
import os

from ..base import data_cache
from ..kernel import seccomp
from ..kernel.seccomp import Filter

_MADE_FROM = ("policy/syscall_table.py", "kernel/seccomp_rows.py")


def session_filter(signals_are_scoped: bool) -> Filter:
    return _cached((signals_are_scoped, seccomp.can_restart_calls()))


def read_only_filter() -> Filter:
    return _cached(None)


def _cached(features: tuple[bool, bool] | None) -> Filter:
    machine = seccomp.machine_name()

    def build() -> list[object]:
        from ..kernel.seccomp_rows import compile_filter
        from ..policy.syscall_table import read_only_rows, session_rows

        return list(compile_filter(*(session_rows(*features) if features else read_only_rows()), machine))

    return Filter._make(data_cache.cached(f"filter {features} {machine}", _source(), build))


@functools.cache
def _source() -> bytes:
    """Read at launch, since the install may be another by the time that a second filter is needed."""
    source = b""
    for name in _MADE_FROM:
        with open(os.path.join(os.path.dirname(os.path.dirname(__file__)), name), "rb") as file:
            source += file.read()
    return source
