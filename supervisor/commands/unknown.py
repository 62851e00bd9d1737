"""The rule for a program that has no rules: its subcommand is all there is to go by."""

from collections.abc import Iterator

from .invocation import Invocation
from .matching import any_holds, arguments_of, shown_command
from .model import Finding
from .rules import ProgramRules
from .verbs import is_deleting, may_delete, words_of

_MAX_SUBCOMMAND_WORDS = 5


def deleting_subcommand(call: Invocation, entry: ProgramRules) -> Iterator[Finding]:
    if not may_delete(call.argv[1:]):
        return
    arguments = arguments_of(call, entry)
    if any_holds(f"--help {entry.unless}", arguments):
        return
    verbs = [option.word for option in arguments.options if option.word in words_of("flags")]
    certain = 0  # words that are no option's value
    for at, word in enumerate(arguments.operands):
        if at in arguments.doubtful and certain:
            continue
        if word in words_of("final") or certain == _MAX_SUBCOMMAND_WORDS:
            break
        verbs += [word] if is_deleting(word) else []
        certain += at not in arguments.doubtful
    if verbs:
        # No connection of a command on another machine is seen.
        yield entry.rules[0].finding(shown_command(call), highlight=(verbs[0],), on_connect=not call.machine)
