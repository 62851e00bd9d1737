"""Walking a shell line's syntax tree in the order it would run, keeping track of the folder and the variables."""

import contextlib
import os
import re
from collections.abc import Iterator, Sequence

from tree_sitter import Node

from ..invocation import VAGUE, Invocation, LineTotals, Unreadable
from ..model import EMPTY_WORKSPACE
from .expand import Words
from .output import MAX_FILE_BYTES, output_of
from .parse import MAX_NESTING, ChainStep, parse_line, source, steps_of

MAX_COMMANDS = 10_000
_MAX_LOOP_ROUNDS = 200  # A longer loop is walked once, with its variable unknown.
_BRANCHING = ("if_statement", "elif_clause", "else_clause", "case_item", "while_statement", "c_style_for_statement")
_SET_BY_INPUT = ("read", "mapfile", "readarray", "getopts")


class Walk:
    def __init__(self, shell: Invocation, lenient: bool = False) -> None:
        """With `lenient`, a syntax error only loses the part that it spoils."""
        self._is_lenient = lenient
        self.calls: list[Invocation] = []
        self.tally = shell.tally or LineTotals()
        self._shell = shell._replace(tally=self.tally)
        self._cwd = shell.cwd
        self._variables: dict[str, str | tuple[str, ...]] = {**shell.environment, "PWD": shell.cwd}
        self._folders: list[str] = []  # pushd's stack
        self._mentioned: set[str] = set()  # names that an earlier command may have made
        self._functions: dict[str, Node] = {}
        self._uncalled: dict[int, Node] = {}
        self._traps: list[str] = []
        self._depth = 3 * shell.depth
        self._sees_files = not shell.machine and shell.world is not EMPTY_WORKSPACE

    def run(self, line: str, parameters: Sequence[str] | None = None) -> "Walk":
        if parameters is not None:
            self._set_parameters(parameters)
        self._line(line, self._shell.stdin)
        while self._traps:
            self._line(self._traps.pop(), None)
        while self._uncalled:  # Something out of sight may call them.
            self._set_parameters([f"{VAGUE}$1"])
            self._walk(self._uncalled.popitem()[1], None)
        return self

    def _line(self, line: str, stdin: str | None) -> str | None:
        root = parse_line(line)
        if root.has_error and not self._is_lenient:
            raise Unreadable("it is not valid shell syntax")
        return self._walk(root, stdin)

    @property
    def _words(self) -> Words:
        return Words(self._variables, self._cwd if self._sees_files else None, self._in_subshell)

    def _in_subshell(self, node: Node, stdin: str | None = None) -> str | None:
        with self._subshell():
            return self._walk_children(node, stdin)

    def _walk(self, node: Node, stdin: str | None, redirects: Sequence[Node] = ()) -> str | None:
        """Returns what the node prints, if that is known."""
        self.tally.commands += node.type in ("command", "variable_assignment", "do_group")
        if self.tally.commands > MAX_COMMANDS:
            raise Unreadable(f"it runs more than {MAX_COMMANDS:,} commands")
        with self._deeper():
            if node.type == "command":
                return self._command(node, stdin, redirects)
            stdin, is_diverted = self._redirect(redirects, stdin)
            output = self._compound(node, stdin)
            return "" if is_diverted else output

    def _compound(self, node: Node, stdin: str | None) -> str | None:
        kind = node.type
        if kind in ("list", "pipeline", "redirected_statement"):
            return self._chain(steps_of(node), stdin)
        if kind in ("subshell", "command_substitution", "process_substitution"):
            return self._in_subshell(node, stdin)
        if kind == "file_redirect":  # $(<file)
            return self._redirect([node], None)[0]
        if kind == "variable_assignment":
            self._variables.update(self._assignment(node))
        elif kind == "declaration_command":
            self._walk_children(node, stdin)
            self.calls.append(self._shell._replace(argv=[source(child) for child in node.children]))
        elif kind == "unset_command":
            self._variables.update((source(name), "") for name in node.named_children)
        elif kind == "function_definition" and (body := node.child_by_field_name("body")):
            self._functions[source(node.named_children[0])] = self._uncalled[body.id] = body
        elif kind == "for_statement":
            self._loop(node, stdin)
            return None
        elif kind in _BRANCHING:
            with self._branch():
                self._walk_children(node, stdin)
            return None
        elif kind != "comment":
            return self._walk_children(node, stdin)
        return ""

    def _walk_children(self, node: Node, stdin: str | None) -> str | None:
        outputs = []
        children = node.children
        start = (self._cwd, dict(self._variables) if node.type == "if_statement" else {})
        for child, following in zip(children, [*children[1:], None], strict=False):
            if not child.is_named:
                continue
            with self._subshell() if following and following.type == "&" else contextlib.nullcontext():
                if child.type in ("elif_clause", "else_clause"):
                    self._forget_changes_since(*start)
                outputs.append(self._walk(child, stdin))
        return _joined(outputs)

    def _chain(self, steps: list[ChainStep], stdin: str | None) -> str | None:
        outputs: list[str | None] = []
        with contextlib.ExitStack() as conditional:
            for at, (operator, node, redirects) in enumerate(steps):
                is_piped_in = operator.rstrip("&") == "|"
                is_piped_out = at + 1 < len(steps) and steps[at + 1].operator.rstrip("&") == "|"
                if operator == "||" or (operator == "&&" and steps[at - 1].node.type == "test_command"):
                    conditional.enter_context(self._branch())
                with self._subshell() if is_piped_in or is_piped_out else contextlib.nullcontext():
                    outputs.append(self._walk(node, outputs.pop() if is_piped_in else stdin, redirects))
        return _joined(outputs)

    def _loop(self, node: Node, stdin: str | None) -> None:
        variable, body = node.child_by_field_name("variable"), node.child_by_field_name("body")
        if variable is None or body is None:
            return
        listed = node.children_by_field_name("value")
        values = self._words.expand(listed) if listed else list(self._variables.get("@", ()))
        if not 0 < len(values) <= _MAX_LOOP_ROUNDS:
            values = [f"{VAGUE}${source(variable)}"]
        for value in values:
            self._variables[source(variable)] = value
            self._walk(body, stdin)

    def _assignment(self, node: Node) -> dict[str, str | tuple[str, ...]]:
        name, value = source(node.children[0]), node.child_by_field_name("value")
        base = name.partition("[")[0]
        is_array = value is not None and value.type == "array"
        assigned = tuple(self._words.expand(value.named_children)) if value and is_array else self._words.text(value)
        if name != base or node.children[1].type == "+=":
            return {base: f"{VAGUE}${base}"}
        return {name: assigned}

    def _command(self, node: Node, stdin: str | None, outer: Sequence[Node]) -> str | None:
        redirects = [*node.children_by_field_name("redirect"), *outer]
        nodes = [name.children[0] for name in node.children_by_field_name("name") if name.children and name.text]
        nodes += node.children_by_field_name("argument")
        for redirect in redirects:  # The grammar gives a redirection the arguments that follow it.
            nodes += [*redirect.children_by_field_name("destination")[1:], *redirect.children_by_field_name("argument")]
        argv = self._words.expand(nodes)
        variables = dict(self._variables)
        for child in node.named_children:
            if child.type == "variable_assignment":
                variables.update(self._assignment(child))
            elif child.type == "subshell":  # time (...)
                self._walk(child, stdin)
        stdin, is_diverted = self._redirect(redirects, stdin)
        if not argv:
            self._variables = variables
            return ""
        environment = {name: value for name, value in variables.items() if isinstance(value, str)}
        call = self._shell._replace(argv=argv, cwd=self._cwd, environment=environment, stdin=stdin)
        self.calls.append(call)
        output = self._run_in_shell(call, node)
        self._mentioned.update(part.removesuffix(".git") for word in argv for part in word.split("/"))
        return "" if is_diverted else output

    def _run_in_shell(self, call: Invocation, node: Node) -> str | None:
        """Follow what a function or a builtin does to the shell itself."""
        name, *words = call.argv[1:] if call.argv[0] in ("builtin", "command") and call.argv[1:] else call.argv
        operands = [word for word in words if word == "-" or not word.startswith("-")]
        if body := self._functions.pop(name, None):  # Taken out meanwhile, so that recursion ends.
            self._uncalled.pop(body.id, None)
            outer = self._variables.get("@", ())
            self._set_parameters(words)
            output = self._walk(body, call.stdin)
            self._set_parameters(outer)
            self._functions[name] = body
            return output
        if name in ("cd", "pushd"):
            self._folders += [self._cwd] * (name == "pushd")
            self._change_folder("".join(operands[:1]), _is_checked(node))
        elif name == "popd":
            self._move_to(self._folders.pop() if self._folders else self._cwd)
        elif name == "eval":
            return self._line(" ".join(words), call.stdin)
        elif name == "trap":
            self._traps += operands[:1]
        elif name == "shift":
            self._set_parameters(self._variables.get("@", ())[1:] if not words else [f"{VAGUE}$1"])
        elif name == "set" and "--" in words:
            self._set_parameters(words[words.index("--") + 1 :])
        elif name in _SET_BY_INPUT or (name == "printf" and "-v" in words):
            self._variables.update((variable, f"{VAGUE}${variable}") for variable in operands)
        else:
            is_read = node.parent is not None and (node.parent.type != "program" or self._depth > 2)
            return output_of(call) if is_read else None
        return ""

    def _change_folder(self, word: str, is_checked: bool) -> None:
        if word in ("", "-"):
            word = str(self._variables.get("OLDPWD" if word else "HOME", VAGUE))
        folder = os.path.join(self._cwd, word)
        if VAGUE not in folder:
            folder = os.path.normpath(folder)
            may_exist = not self._sees_files or os.path.isdir(folder) or os.path.basename(folder) in self._mentioned
            if not may_exist and not is_checked and "XXX" not in folder:
                return  # The shell reports the missing folder, and carries on in the old one.
        self._move_to(folder)

    def _move_to(self, folder: str) -> None:
        self._variables.update(OLDPWD=self._cwd, PWD=folder)
        self._cwd = folder

    def _set_parameters(self, values: Sequence[str]) -> None:
        self._variables["@"] = tuple(values)
        self._variables.update((str(at), (*values[at - 1 : at], f"{VAGUE}${at}")[0]) for at in range(1, 10))

    def _redirect(self, redirects: Sequence[Node], stdin: str | None) -> tuple[str | None, bool]:
        """Returns the new stdin, and whether stdout now goes elsewhere."""
        is_diverted = False
        for node in [inner for outer in redirects for inner in (outer, *outer.children_by_field_name("redirect"))]:
            if node.type == "herestring_redirect":
                stdin = self._words.text(node.children[-1]) + "\n"
            elif node.type == "heredoc_redirect":
                parts = {child.type: child for child in node.children}
                start, body = parts.get("heredoc_start"), parts.get("heredoc_body")
                is_literal = start is not None and re.search(r"['\"\\]", source(start))
                stdin = "" if body is None else source(body) if is_literal else self._words.here_document(body)
            elif destination := node.child_by_field_name("destination"):
                operator = next(child.type for child in node.children if not child.is_named)
                descriptor = "".join(map(source, node.children_by_field_name("descriptor")))
                if destination.type == "process_substitution":
                    output = self._in_subshell(destination)
                    stdin = output if operator == "<" else stdin
                    continue
                word = "".join(self._words.expand([destination])[:1])
                is_diverted |= ">" in operator and descriptor in ("", "1")
                if operator.endswith("&") and (word.isdigit() or word == "-"):
                    continue
                path = word if word.startswith(VAGUE) else os.path.join(self._cwd, word)
                if not self._shell.machine:
                    self.tally.redirections.append(("write" if ">" in operator else "read", path))
                if operator == "<" and descriptor in ("", "0"):
                    stdin = self._shell._replace(cwd=self._cwd).read(word, MAX_FILE_BYTES)
        return stdin, is_diverted

    @contextlib.contextmanager
    def _deeper(self) -> Iterator[None]:
        if self._depth >= MAX_NESTING:
            raise Unreadable(f"it nests more than {MAX_NESTING} deep")
        self._depth += 1
        yield
        self._depth -= 1

    @contextlib.contextmanager
    def _subshell(self) -> Iterator[None]:
        cwd, variables = self._cwd, self._variables
        self._variables = dict(variables)
        with self._deeper():
            yield
        self._cwd, self._variables = cwd, variables

    @contextlib.contextmanager
    def _branch(self) -> Iterator[None]:
        """Code that may or may not run: afterwards, whatever it changed is unknown."""
        start = (self._cwd, dict(self._variables))
        yield
        self._forget_changes_since(*start)

    def _forget_changes_since(self, cwd: str, variables: dict[str, str | tuple[str, ...]]) -> None:
        self._cwd = cwd if cwd == self._cwd else VAGUE
        changed = [name for name, value in self._variables.items() if variables.get(name) != value]
        self._variables.update((name, f"{VAGUE}${name}" if name != "@" else (VAGUE,)) for name in changed)


def _is_checked(command: Node) -> bool:
    """Whether the line looks at a command's status before it goes on."""
    parent = command.parent
    if parent and parent.type == "redirected_statement":
        parent = parent.parent
    return parent is not None and parent.type in ("list", "negated_command", "if_statement")


def _joined(outputs: list[str | None]) -> str | None:
    known = [output for output in outputs if output is not None]
    return "".join(known) if len(known) == len(outputs) and sum(map(len, known)) <= MAX_FILE_BYTES else None
