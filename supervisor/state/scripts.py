"""What an interpreter has been told to run. A `task` on a key is for that, and not for every use of the interpreter."""

import os
from collections.abc import Callable

_INTERPRETERS = frozenset(
    {"python", "pypy", "node", "nodejs", "bun", "deno", "ruby", "perl", "php", "lua", "java", "dotnet", "Rscript"}
    | {"sh", "bash", "dash", "zsh", "ksh", "fish", "busybox", "awk", "gawk", "mawk"}
)


def script_of(executable: str, cwd: str, arguments: Callable[[], list[str]]) -> str:
    """Empty for any other program. Where options leave it unclear which word is the script, it is all of them."""
    if os.path.basename(executable).rstrip("0123456789.-") not in _INTERPRETERS:
        return ""
    words = arguments()[1:]
    if words[:1] == ["-m"]:
        return " ".join(words[:2])
    if words and os.path.isfile(script := os.path.join(cwd, words[0])):
        return os.path.realpath(script)
    return " ".join(words) or "-"
