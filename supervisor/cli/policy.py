"""`stopline policy`."""

import os
import sys
import tempfile

import click
from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from ..audit.reader import read_records
from ..audit.sessions import find_session
from ..base import folders
from ..base.atomic_write import replace_file
from ..base.errors import StoplineError
from ..base.text import printable
from ..base.trees import remove_tree
from ..settings import profiles, saving, warnings
from ..settings.edit import as_yaml
from ..settings.load import load
from ..settings.model import PolicyOptions, Profile, Settings
from ..settings.summary import column, differences, terms
from ..state import known_recipients
from ..ui.confirm import agrees, at_terminal
from . import policy_agent
from .options import policy_options, profile_option
from .policy_draft import try_draft
from .policy_learn import learn


@click.group()
def policy() -> None:
    """Choose, preview and write profiles and rules."""


def _say(text: str = "", indent: int = 0, err: bool = False) -> None:
    for line in text.split("\n"):
        click.echo(" " * indent + printable(line), err=err)


def _settings(options: PolicyOptions, profile: Profile | None = None) -> Settings:
    return load(options, folders.find_workspace(os.getcwd()), "", profile=profile)


@policy.command("profiles")
def list_profiles() -> None:
    """List the profiles. The selected one has a *."""
    problems, selected = [], None
    try:
        selected = _settings(PolicyOptions()).profile.name
    except StoplineError as error:
        problems.append(str(error))
    files = profiles.profile_files()
    width = max(map(len, files))
    for name, file in files.items():
        try:
            profile = profiles.load_profile(file)
        except StoplineError as error:
            problems.append(str(error))
            continue
        mark = "*" if name == selected else " "
        title = "" if profile.title.lower() == name else f"({profile.title}) "
        _say(f"{mark} {name:{width}}  {profile.level:9}  {profile.mode:18}  {title}{profile.description}".rstrip())
    if problems:
        raise StoplineError("\n".join(dict.fromkeys(problems)))


@policy.command()
@policy_options
@click.option("--draft", metavar="TEXT", help="Show each step that this message would take. - reads it from stdin.")
@click.option("--to", multiple=True, metavar="RECIPIENT", help="The draft's recipient; give it once for each.")
@click.option("--post", is_flag=True, help="The draft is a post, and --to names the repository.")
@click.option("--reply", is_flag=True, help="The draft is a reply.")
@click.option("--grounded", is_flag=True, help="The draft is a reply to a conversation that the session has read.")
def preview(
    policy: PolicyOptions, draft: str | None, to: tuple[str, ...], post: bool, reply: bool, grounded: bool
) -> None:
    """Show what a session started here would do unasked, and how that differs from the selected profile."""
    if draft is None:
        if to or post or reply or grounded:
            raise StoplineError("--to, --post, --reply and --grounded describe a message; give its text with --draft")
        return _show_preview(policy, _settings(policy))
    text = os.fsdecode(sys.stdin.buffer.read()) if draft == "-" else draft
    heading, steps = try_draft(policy, "post" if post else "message", to, text, reply or grounded, grounded)
    _say(heading)
    for name, found in steps:
        _say(f"{name:12}{printable(found)}", 2)
    return None


@policy.command("recipients")
@click.option("--agent", metavar="NAME", help="Only this agent's.")
@click.option("--forget", metavar="RECIPIENT", help="Make a recipient new again.")
def list_recipients(agent: str | None, forget: str | None) -> None:
    """List whom each agent has messaged with approval, and who is therefore not new to it."""
    agent = agent and agent.lower()
    if forget is not None:
        if not known_recipients.forget(forget, agent):
            raise StoplineError(f"{forget} is not among the known recipients; see `stopline policy recipients`")
        return _say(f"{printable(forget)} is new again.")
    known = known_recipients.known_recipients()
    lines = [f"{holder}  {name}" for holder, names in known.items() if agent in (None, holder) for name in names]
    return _say("\n".join(map(printable, lines)) or "No recipient is known.", err=not lines)


def _show_preview(options: PolicyOptions, shown: Settings) -> None:
    try:
        selected = _settings(options._replace(profile=None, level=None, session_mode=None, never_ask=False))
    except StoplineError as error:  # A preview is how one looks for a way out of a broken selection.
        _say(f"stopline: {error}", err=True)
        selected = shown
    profile = shown.profile
    _say(f"Profile {profile.name}" + (f": {profile.description}" if profile.description else ""))
    for name, value in terms(shown).items():
        _say(f"{name}: {value}", 2)
    Console().print(_matrix(shown, selected))
    tightening = [f"{rule}, which can only tighten" for rules in shown.ruleset.tightening for rule in rules]
    sections = {
        "Rules, of which the last match wins": [*map(str, shown.ruleset.rules), *tightening],
        "Instructions for the engine": profile.instructions.splitlines(),
        f"Differences from the selected profile, {selected.profile.name}": differences(selected, shown),
        "To be confirmed at a terminal": [text for _, text in warnings.unconfirmed(shown.autonomy, shown.ruleset)],
        "Notices": list(shown.notices),
    }
    for heading, lines in sections.items():
        if lines:
            _say(f"{heading}:")
            _say("\n".join(lines), 2)


def _matrix(shown: Settings, selected: Settings) -> Table:
    cells, before = column(shown), column(selected)
    headings = ["Action", "Kind", shown.profile.name] + [f"now ({selected.profile.name})"] * (cells != before)
    table = Table(box=box.SIMPLE_HEAD, padding=(0, 1, 0, 0))
    for heading in headings:
        table.add_column(Text(printable(heading)), overflow="fold")
    for row, cell in cells.items():
        is_changed = cell != before[row]
        table.add_row(*row, cell, *[before[row]] * is_changed, style="bold" if is_changed else None)
    return table


@policy.command("set")
@click.argument("name", required=False)
@profile_option
def set_profile(name: str | None, profile: str | None) -> None:
    """Select the profile that new sessions start with."""
    if (name is None) == (profile is None):
        raise StoplineError("name one profile, as in `stopline policy set --profile engineering`")
    _select(profiles.find_profile(name or profile or ""))


def _select(profile: Profile) -> None:
    file = saving.select_profile(profile.name)
    _say(f"Selected {profile.name} (level {profile.level}, mode {profile.mode}) for new sessions, in {file}.")
    settings = _settings(PolicyOptions())
    if settings.profile.name != profile.name:
        _say(f"In this project, its trusted settings file selects {settings.profile.name} instead.")
    elif warnings.unconfirmed(settings.autonomy, settings.ruleset):
        _say("Each agent's first session with it will ask you to confirm a warning, at a terminal.")


@policy.command("learn")
@click.argument("session", required=False)
@click.option("--save", "--yes", is_flag=True, help="Save the rules without asking.")
def learn_rules(session: str | None, save: bool) -> None:
    """Show rules that would have spared the cards of the latest session here, or of SESSION, and offer to save them."""
    info = find_session(session)
    permission, left_out = learn(read_records(info), info)
    if permission:
        _say(as_yaml({"permission": permission}))
    for line in left_out:
        _say(f"# left out: {printable(line)}")
    if not permission:
        _say(f"Session {info.id} raised no card that a rule could spare.", err=True)
        return
    file = saving.file_for_rules(info.workspace)
    if not (save or (at_terminal() and agrees(printable(f"Add these rules to {file}?")))):
        _say(f"Nothing was saved. --save adds these rules to {file}.", err=True)
    elif saving.add_settings(info.workspace, {"permission": permission}):
        _say(f"Saved in {file}, for new sessions.", err=True)
    else:
        _say(f"Saved in {file}, which is not trusted. Read it, then run `stopline trust`.", err=True)


@policy.command(context_settings={"allow_interspersed_args": False})
@click.argument("engine", nargs=-1, required=True)
def agent(engine: tuple[str, ...]) -> None:
    """Describe a profile to your own agent, in a sandboxed scratch folder. Then preview it, and choose."""
    scratch = tempfile.mkdtemp(prefix="stopline-profile-")
    _say("Tell the agent what the profile should allow. Quit it when it has written profile.md.", err=True)
    status = policy_agent.run_engine(scratch, engine)
    found = policy_agent.read_draft(scratch)
    if found is None:
        remove_tree(scratch)
        raise StoplineError(f"{engine[0]} ended with status {status}, and wrote no {policy_agent.DRAFT}")
    draft, source = found
    _show_preview(PolicyOptions(), _settings(PolicyOptions(), draft))
    replacing = f", in place of the present {draft.name}," * (draft.name in profiles.profile_files())
    if at_terminal() and agrees(printable(f"Save it as {draft.file}{replacing} and select it?")):
        replace_file(draft.file, source)
        remove_tree(scratch)
        _select(draft)
    else:
        _say(f"Nothing was saved or selected. The draft is {scratch}/{policy_agent.DRAFT}.", err=True)
