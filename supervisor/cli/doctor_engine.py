"""Checking an installed engine against its preset. It is run only in a session, and only to describe itself."""

import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator

from ..base import folders
from ..engines.presets import Preset, load_preset
from ..engines.resolve import fit
from ..session.plan import find_program
from .doctor_checks import CheckResult

_PATIENCE_SECONDS = 120


def examine_engine(name: str) -> Iterator[CheckResult]:
    preset = load_preset(name, folders.preset_folders())
    program = find_program(name, os.getcwd(), os.environ)
    yield CheckResult(name, bool(program), program or "it is not on PATH")
    if program:
        yield _version(preset, _output_of(name, program, "--version"))
        yield _flags(preset, _output_of(name, program, "--help"))
    if any("hooks" in step.needs for step in preset.launch):
        why = fit(preset, [name], os.getcwd(), os.environ).without_hooks
        yield CheckResult("hooks", not why, f"they are off because {why}" if why else "no setting turns them off")


def _output_of(name: str, program: str, flag: str) -> str:
    command = [sys.executable, "-P", "-m", "stopline", "run", "--never-ask", "--engine", name, "--", program, flag]
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryFile("w+", errors="replace") as output:
        streams = {"stdin": subprocess.DEVNULL, "stdout": output.fileno(), "stderr": output.fileno()}
        with subprocess.Popen(command, cwd=folder, start_new_session=True, **streams) as session:  # type: ignore[call-overload]
            try:
                session.wait(_PATIENCE_SECONDS)
            except subprocess.TimeoutExpired:
                session.kill()
        output.seek(0)
        return "".join(line for line in output if not line.startswith("stopline: "))


def _version(preset: Preset, output: str) -> CheckResult:
    if not (found := re.search(r"\d+(?:\.\d+)+", output)):
        return CheckResult("version", False, f"--version names none: {output.strip()[:200]}")
    if not preset.version or found[0] == preset.version:
        return CheckResult("version", True, found[0] + ", which the preset was run with" * bool(preset.version))
    installed, tried = ([int(part) for part in re.findall(r"\d+", each)] for each in (found[0], preset.version))
    # Most releases change nothing that a preset uses, and the flags are checked apart.
    is_near = installed[0] == tried[0] and installed[:2] >= tried[:2]
    remedy = "" if is_near else "; upgrade the engine" if installed < tried else "; upgrade Stopline"
    return CheckResult("version", is_near, f"{found[0]}, and the preset was run with {preset.version}{remedy}")


def _flags(preset: Preset, help_text: str) -> CheckResult:
    given = {word for step in preset.launch for word in step.arguments if word.startswith("-")}
    flags = sorted(given | {preset.settings_flag} - {""})
    if missing := [flag for flag in flags if not re.search(rf"(?<![\w-]){re.escape(flag)}(?![\w-])", help_text)]:
        return CheckResult("flags", False, f"its --help lacks {', '.join(missing)}, which the preset gives it")
    return CheckResult("flags", True, f"it knows {', '.join(flags)}" if flags else "the preset gives it none")
