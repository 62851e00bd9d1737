"""Break the guards one small change at a time with cosmic-ray, and print each change that no test notices.

`make mutation` runs this in a copy of the project, since it edits the source. Arguments pick modules by prefix.
"""

import json
import subprocess
import sys
from pathlib import Path

_FILE_TESTS = "tests/classify tests/broker/test_floor.py tests/broker/test_outside.py tests/broker/test_keys.py"
_SESSIONS = f"{_FILE_TESTS} tests/broker/test_protected.py tests/session/test_rules.py"
# Modules and their tests. Signals and sockets are left out: with such a guard broken at
# random, a test could reach a process or a service that is not its own.
_PARTS = {
    "policy/decide.py policy/grants.py policy/matrix.py": "tests/policy/test_decide.py tests/policy/test_matrix.py",
    "policy/paths.py": "tests/policy/test_paths.py",
    "policy/hosts.py": "tests/policy/test_hosts.py",
    "policy/message_gate.py": "tests/policy/test_messages.py",
    "classify/tool_meaning.py": "tests/classify/test_tool_meaning.py",
    "classify/file_acts.py classify/hard_links.py": "tests/classify/test_file_acts.py",
    "broker/resolve.py": "tests/broker/test_resolve.py",
    "broker/confine.py": "tests/broker/test_floor.py",
    "classify/git_init.py classify/ways_out.py classify/related_paths.py": _SESSIONS,
    "policy/path_labels.py policy/config_changes.py policy/redaction.py": f"tests/policy/test_paths.py {_SESSIONS}",
    "broker/fast_open.py broker/config_files.py": _SESSIONS,
    "broker/calls/open.py broker/calls/create_remove.py broker/calls/rename.py broker/calls/metadata.py": _SESSIONS,
}
# Changes to conditions. The others mostly hit type unions, or swap `is` for `==`.
_CONDITIONS = (
    "AddNot|AndWithOr|OrWithAnd|TrueWithFalse|FalseWithTrue|Delete_Not|_Eq_NotEq|_NotEq_Eq|_Is_IsNot|_IsNot_Is"
)
_CONFIG = """[cosmic-ray]
module-path = "supervisor/{module}"
test-command = "{tools}/pytest -xq -p no:cacheprovider {tests}"
timeout = 600.0
distributor.name = "local"
filters.operators-filter.exclude-operators = ["(?!.*({conditions})$)"]
"""
_TOOLS = Path(sys.executable).parent


def tool(name, *arguments):
    return subprocess.run([_TOOLS / name, *arguments], check=True, stdout=subprocess.PIPE, text=True).stdout


def survivors(module, tests):
    Path("mutants.toml").write_text(_CONFIG.format(module=module, tests=tests, tools=_TOOLS, conditions=_CONDITIONS))
    Path("mutants.sqlite").unlink(missing_ok=True)
    tool("cosmic-ray", "baseline", "mutants.toml")
    tool("cosmic-ray", "init", "mutants.toml", "mutants.sqlite")
    tool("cr-filter-operators", "mutants.sqlite", "mutants.toml")
    tool("cosmic-ray", "exec", "mutants.toml", "mutants.sqlite")
    results = [json.loads(line)[1] for line in tool("cosmic-ray", "dump", "mutants.sqlite").splitlines()]
    tried = [result for result in results if result["worker_outcome"] != "skipped"]
    diffs = [result["diff"] for result in tried if result["test_outcome"] == "survived"]
    print(f"{module}: {len(diffs)} of {len(tried)} changes went unnoticed")
    for diff in diffs:
        print(*(line for line in diff.splitlines()[3:] if line.startswith(("@", "-", "+"))), sep="\n", flush=True)


if __name__ == "__main__":
    for modules, tests in _PARTS.items():
        for module in modules.split():
            if module.startswith(tuple(sys.argv[1:] or [""])):
                survivors(module, tests)
