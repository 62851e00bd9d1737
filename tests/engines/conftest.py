import pytest
from engine_rig import MAIN_ENGINES, Rig

PRESET = """
state: [~/.toy]
credentials: [~/.toy/login]
secret_variables: [TOY_API_KEY]
quiet_paths: ["*/.env"]
housekeeping: ['head ']
launch:
  - {needs: hooks, variables: {HOOK: "${hook}", HOOKS: "${hooks_folder}"}, arguments: [--no-prompts]}
no_hooks_with: [--plain]
skill_folders: [~/.toy/skills]
trust_files: [~/.toy/trusted]
tools:
  Shell: bash command
  Read: read path
  Write: edit path
  Patch: patch text
  Find: grep pattern path
  Fetch: webfetch url
  Search: websearch query
  Helper: task kind
  Ask: question
  Schedule: propose when
  Connect: connect-app app
"""


@pytest.fixture
def rig_for(box):
    rigs = []

    def make(name, **options):
        rigs.append(Rig(box, name, **options))
        return rigs[-1]

    yield make
    for each in rigs:
        each.close()


@pytest.fixture(params=MAIN_ENGINES)
def rig(request, rig_for):
    return rig_for(request.param)


@pytest.fixture
def toy(box):
    (box.home / ".config/stopline/engines").mkdir()
    (box.home / ".config/stopline/engines/toy.yaml").write_text(PRESET)
    (box.home / ".toy").mkdir()

    def run(script, answers=(), flags="", arguments="", name="toy", **env):
        (box.home / "bin" / name).write_text(f"#!/bin/bash\n{script}\n")
        (box.home / "bin" / name).chmod(0o755)
        return box.host(f"$RUN {flags} -- {name} {arguments}", answers, **env)

    return run
