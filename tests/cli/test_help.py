import click
from click.testing import CliRunner

from stopline.cli.main import stopline


def test_help_groups_the_commands_and_shows_each_first_sentence_whole():
    groups = {(): stopline}
    for name in stopline.list_commands(None):
        if isinstance(command := stopline.get_command(None, name), click.Group):
            groups[(name,)] = command
    for words, group in groups.items():
        shown = " ".join(CliRunner().invoke(stopline, [*words, "--help"]).output.split())
        for name in group.list_commands(None):
            sentence = " ".join(group.get_command(None, name).help.split()).split(". ")[0]
            assert f"{name} {sentence}" in shown
    assert "\nAnswer cards:\n  inbox " in CliRunner().invoke(stopline, ["--help"]).output
