"""Switch off the guards' conditions and calls one at a time, and print each change that no test notices.

`make mutation` makes the copy that this edits. Arguments pick modules by prefix.

Most tests start a session, so trying every test on every change would take days. Instead the copy gets a switch
around each condition and call. One pass over the tests shows in which of them a switch would make a difference,
and only those are run with it thrown, each time in a fork of one pytest.
"""

import ast
import collections
import compileall
import contextlib
import os
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import psutil
import pytest

PROJECT = Path(__file__).resolve().parents[1]
COPY = PROJECT / "build/mutation"
MODULES = """policy/*.py classify/*.py broker/resolve.py broker/confine.py broker/config_files.py broker/file_checks.py
    broker/fast_open.py broker/fast_change.py broker/fast_exec.py broker/calls/open.py broker/calls/create_remove.py
    broker/calls/rename.py broker/calls/metadata.py broker/calls/exec.py"""
TESTS = """policy classify broker state commands undo approval settings session engines/test_presets.py
    engines/test_concealing.py engines/test_started_within.py gateways/test_mcp.py gateways/test_acp.py"""
# Words in the names of modules and tests. With a guard off, a test of signals or sockets could reach a process or a
# service that is not its own.
LEFT_OUT = "syscall_table code_listeners database_servers supervisor_is_within outsiders_memory go_round_the_broker"
SECONDS_FOR_A_CHANGE = 5

# The table is a mapped file, because workers are forked, close their descriptors, and end by being killed.
_SWITCH = """
import mmap, os

with open(os.devnull if "STOPLINE_SESSION" in os.environ else {table!r}, "r+b") as file:
    table = mmap.mmap(-1, {size}) if file.name == os.devnull else mmap.mmap(file.fileno(), 0)
REACHED, RAISED, THROWN = 1, 2, 3

def switch(number, value, forced):
    if bool(value) is forced:
        return value
    if table[number] == THROWN:
        return forced
    table[number] = table[number] or REACHED
    return value

def note_error(number):
    table[number] = RAISED
"""


class Change(NamedTuple):
    module: str
    line: int
    function: str
    what: str


class Switches(ast.NodeTransformer):
    """An operand of `and` or `or` can be left out, a test can go either way, and a call can be skipped."""

    def __init__(self):
        self.changes, self.module, self.source, self.function = [], "", "", ""

    def add_to(self, module):
        self.module, self.source = module, (PROJECT / "supervisor" / module).read_text()
        tree = self.visit(ast.parse(self.source))
        tree.body[1:1] = ast.parse(
            "from stopline.mutation_switch import note_error as _note_error, switch as _switch"
        ).body
        (COPY / "supervisor" / module).write_text(ast.unparse(tree))

    def switched(self, node, forced, what, value=None):
        text = " ".join(ast.get_source_segment(self.source, node).split())
        self.changes.append(Change(self.module, node.lineno, self.function, f"{what}: {text}"))
        arguments = [ast.Constant(len(self.changes) - 1), value or node, ast.Constant(forced)]
        return ast.copy_location(ast.Call(ast.Name("_switch"), arguments, []), node)

    def either_way(self, test):
        never = self.switched(test, False, "never")
        return never if isinstance(test, ast.BoolOp) else self.switched(never, True, "always")

    def visit(self, node):
        outer = self.function
        if isinstance(node, ast.FunctionDef):
            self.function = node.name
        self.generic_visit(node)
        self.function = outer
        if not outer:
            return node
        match node:
            case ast.BoolOp(op, values):
                forced = isinstance(op, ast.And)
                node.values = [self.switched(value, forced, "always" if forced else "never") for value in values]
            case ast.If() | ast.IfExp():
                node.test = self.either_way(node.test)
            case ast.comprehension():
                node.ifs = [self.switched(test, True, "always") for test in node.ifs]
            case ast.Expr(ast.Call(function)) if ast.unparse(function) != "fail":
                is_made = self.switched(node.value, False, "skipped", ast.Constant(True))
                noting = ast.parse(f"_note_error({len(self.changes) - 1}); raise").body
                return ast.If(is_made, [ast.Try([node], [ast.ExceptHandler(None, None, noting)], [], [])], [])
        return node


def add_switches():
    switches, source = Switches(), PROJECT / "supervisor"
    for path in (path for pattern in MODULES.split() for path in sorted(source.glob(pattern))):
        if path.stem not in LEFT_OUT.split():
            switches.add_to(str(path.relative_to(source)))
    table, size = COPY / "switches", len(switches.changes)
    table.write_bytes(bytes(size))
    (COPY / "supervisor/mutation_switch.py").write_text(_SWITCH.format(table=str(table), size=size))
    compileall.compile_dir(COPY / "supervisor", quiet=1)
    return switches.changes


def run_and_exit(test, seconds, folder):
    from stopline.kernel.privileges import adopt_orphans

    has_passed = False
    try:
        adopt_orphans()  # A failed test may leave a loop running.
        os.environ["PYTEST_DEBUG_TEMPROOT"] = folder
        test.add_marker(pytest.mark.timeout(seconds), append=False)
        test.config.hook.pytest_runtest_protocol(item=test, nextitem=None)
        has_passed = not test.session.testsfailed
    finally:
        for process in psutil.Process().children(recursive=True):
            with contextlib.suppress(psutil.NoSuchProcess):
                process.kill()
        os._exit(not has_passed)


class Run:
    """A pytest plugin."""

    def __init__(self, changes, prefixes):
        from stopline import mutation_switch

        self.changes, self.prefixes, self.switches = changes, prefixes, mutation_switch
        self.seconds, self.reached_by = {}, collections.defaultdict(list)
        self.noticed, self.raised = collections.Counter(), set()

    def passes(self, test, seconds, thrown=None):
        self.switches.table[:] = bytes(len(self.changes))
        if thrown is not None:
            self.switches.table[thrown] = self.switches.THROWN
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
            child = os.fork() or run_and_exit(test, seconds, folder)
            return os.waitpid(child, 0)[1] == 0

    def survey(self, test):
        start = time.monotonic()
        if not self.passes(test, 40):
            return print(f"{test.nodeid} fails with no change made, and is left out")
        self.seconds[test] = time.monotonic() - start
        for number, state in enumerate(self.switches.table[:]):
            if state:
                self.reached_by[number].append(test)
            if state == self.switches.RAISED:
                self.raised.add((number, test))
        return None

    def likeliest_first(self, number):
        """Quick tests that reach rare parts of the module, or have noticed other changes to it. Files take turns."""
        module, promise, turns = self.changes[number].module, collections.Counter(), collections.Counter()
        for other, tests in self.reached_by.items():
            for test in tests if self.changes[other].module == module else ():
                promise[test] += (1 + self.noticed[module, test]) / len(tests) / self.seconds[test]
        for test in sorted(self.reached_by[number], key=promise.get, reverse=True):
            turns[test.path] += 1
            promise[test] /= turns[test.path] ** 2
        # Most calls of a guard do nothing, and only one that raised an error is missed when it is skipped.
        return sorted(self.reached_by[number], key=lambda test: ((number, test) not in self.raised, -promise[test]))

    def attempt(self, number):
        """None if a test notices the change. Otherwise, how many were tried."""
        spent = tried = 0
        for test in self.likeliest_first(number):
            if spent > SECONDS_FOR_A_CHANGE:
                break
            if not self.passes(test, 5 + 3 * self.seconds[test], number):
                self.noticed[self.changes[number].module, test] += 1
                return None
            spent, tried = spent + self.seconds[test], tried + 1
        return tried

    def pytest_runtestloop(self, session):
        for test in session.items:
            self.survey(test)
        for module in dict.fromkeys(each.module for each in self.changes if each.module.startswith(self.prefixes)):
            numbers = [number for number, change in enumerate(self.changes) if change.module == module]
            unnoticed = {number: tried for number in numbers if (tried := self.attempt(number)) is not None}
            print(f"{module}: {len(unnoticed)} of {len(numbers)} changes went unnoticed", flush=True)
            for number, tried in unnoticed.items():
                change = self.changes[number]
                print(f"  {change.line}: {change.what} ({tried} of {len(self.reached_by[number])} tests tried)")
        return True


def main(run):
    os.chdir(COPY)
    wanted = " and ".join(f"not {word}" for word in LEFT_OUT.split())
    options = ["-p", "no:terminal", "-p", "no:cacheprovider", "-m", "not (engines or tools or vm)", "-k", wanted]
    return pytest.main([*options, *(f"tests/{name}" for name in TESTS.split())], [run])


if __name__ == "__main__":
    sys.exit(main(Run(add_switches(), tuple(sys.argv[1:] or [""]))))
