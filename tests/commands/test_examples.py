"""Every shipped rule's examples."""

from pathlib import Path

import pytest
import yaml

from stopline.base import folders
from stopline.commands.index import program_name, watched_programs
from stopline.commands.rules import CommandRule, ProgramRules
from stopline.commands.shell.queries import has_shell_syntax, simple_commands

FILES = sorted(Path(folders.shipped("profiles", "commands")).glob("*.yaml"))
ENTRIES = [entry for file in FILES for entry in yaml.load(file.read_text(), yaml.CSafeLoader)]
RULES = [rule for entry in ENTRIES for rule in entry.get("rules", ())]
DANGEROUS = [(rule, line) for rule in RULES for line in rule["match"]]
HARMLESS = [line for rule in RULES for line in rule["no_match"]]


@pytest.mark.parametrize(("rule", "line"), DANGEROUS, ids=[line for _, line in DANGEROUS])
def test_a_dangerous_example_raises_its_rule_and_no_other(world, rule, line):
    findings = world.line(line)
    found = {(finding.basis.split()[0], finding.kind, finding.action) for finding in findings}
    assert found == {(rule["id"], rule.get("kind", "stop_line"), rule["action"])}
    assert all(finding.target and finding.reason for finding in findings)


@pytest.mark.parametrize("line", HARMLESS)
def test_a_lookalike_raises_nothing(world, line):
    assert world.line(line) == []


def test_there_are_enough_examples_and_each_rule_has_both_kinds():
    assert len({line for _, line in DANGEROUS}) >= 300
    assert len(set(HARMLESS)) >= 300
    assert [rule["id"] for rule in RULES if not (rule["match"] and rule["no_match"])] == []
    assert len({rule["id"] for rule in RULES}) == len(RULES)


def test_no_shipped_file_has_a_key_that_nothing_reads():
    assert {key for rule in RULES for key in rule} <= {*CommandRule._fields, "match", "no_match"}
    assert {key for entry in ENTRIES for key in entry} <= {
        *ProgramRules._fields,
        "programs",
        "wrappers",
        "others",
        "words",
    }


def test_the_quick_index_agrees_with_the_yaml(world):
    assert watched_programs() == {name for entry in ENTRIES for name in entry.get("programs", "").split()}


def test_a_plain_example_gives_the_same_findings_at_its_exec(world):
    commands = [(line, simple_commands(line)[0]) for _, line in DANGEROUS if not has_shell_syntax(line)]
    direct = [(line, argv) for line, argv in commands if program_name(argv[0]) in watched_programs()]
    # These start their command by an exec of its own, which is judged then.
    starts = ("uv run", "poetry run", "git submodule foreach", "git -c alias.up='!")
    direct = [(line, argv) for line, argv in direct if "~" not in line and not line.startswith(starts)]
    assert len(direct) > 200
    assert [line for line, argv in direct if world.exec(*argv) != world.line(line)] == []
