"""A throwaway home with a project in a known state, and a world over it. Commands are judged here, never run."""

import os
import subprocess

import pytest

from stopline.base.folders import is_within
from stopline.commands.judge import judge_exec, judge_line

_FIXTURE = r"""
mkdir -p proj/src other empty temp
printf '[user]\n\tname = Test\n\temail = test@example.invalid\n' > .gitconfig
echo one > other/one.txt; echo two > other/two.txt; echo scrap > temp/scrap
cd proj; git init -q -b main
echo first > notes.txt; echo 'print(1)' > src/app.py; printf 'node_modules/\nbuild/\nignored/\n' > .gitignore
echo 'DROP TABLE users;' > wipe.sql; echo "SELECT 'drop table users';" > report.sql; ln -s ../other link-out
git add .; git commit -qm start; git branch merged
git checkout -qb unmerged; echo idea > idea.txt; git add .; git commit -qm 'an unshared idea'; git checkout -q main
git remote add origin https://github.com/acme/shop.git
git config alias.ship 'push --force'; git config alias.st status
echo stashed >> src/app.py; git stash -q; echo edit >> notes.txt
cp .git/index .git/staged; GIT_INDEX_FILE=.git/staged git add notes.txt
mkdir -p drafts ignored build node_modules/x made
echo plan > drafts/plan.md; echo rows > ignored/data.csv; echo code > build/app.o; touch node_modules/x/i.js made/file
"""


class Surface:
    def __init__(self, root):
        self.home = os.path.realpath(root)
        self.workspace = f"{self.home}/proj"
        self.environment = {"HOME": self.home, "PATH": os.environ["PATH"], "TMPDIR": f"{self.home}/temp"}
        self.own = {f"{self.workspace}/made", f"{self.workspace}/made/file"}
        self.tracked_in_builds = set()
        self.git_runs = 0
        self.setup(_FIXTURE, self.home)

    def setup(self, script, cwd=None):
        done = subprocess.run(
            ["sh", "-ec", script], cwd=cwd or self.workspace, env=self.environment, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr
        return done.stdout

    def zone(self, real_path):
        if is_within(real_path, self.workspace):
            parts = real_path.removeprefix(self.workspace).split("/")
            is_built = {"build", "node_modules"} & set(parts) and real_path not in self.tracked_in_builds
            return "rebuildable" if is_built else "workspace"
        return "scratch" if is_within(real_path, f"{self.home}/temp") else "outside"

    def made(self, real_path):
        return real_path in self.own

    def serves(self, port, sockets):
        return port == 6399 or not self.own.isdisjoint(sockets)

    def made_table(self, name):
        return name == "made"

    def git(self, arguments, cwd, environment=None):
        self.git_runs += 1
        if not os.path.isdir(cwd) or not is_within(cwd, self.home):
            return None
        env = {**self.environment, **(environment or {})}
        done = subprocess.run(["git", *arguments], cwd=cwd, env=env, capture_output=True, stdin=subprocess.DEVNULL)
        return done.stdout if done.returncode == 0 else None

    def read(self, path, limit):
        if not os.path.isfile(path) or not is_within(path, self.workspace):
            return None
        with open(path, "rb") as file:
            return file.read(limit)

    def line(self, line):
        return judge_line(line, self.workspace, self.environment, self)

    def exec(self, *argv, **environment):
        return judge_exec(argv, self.workspace, {**self.environment, **environment}, self)


def _enter(place, monkeypatch):
    monkeypatch.setenv("HOME", place.home)
    for name in [name for name in os.environ if name.startswith("XDG_")]:
        monkeypatch.delenv(name)
    return place


@pytest.fixture(scope="session")
def _shared_place(tmp_path_factory):
    return Surface(tmp_path_factory.mktemp("home"))


@pytest.fixture
def world(_shared_place, monkeypatch):
    """For tests that change nothing."""
    return _enter(_shared_place, monkeypatch)


@pytest.fixture
def own_world(tmp_path, monkeypatch):
    return _enter(Surface(tmp_path), monkeypatch)
