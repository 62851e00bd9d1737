"""An engine that a shell, a script or another engine starts. Shell scripts stand in for the engines."""

import shlex

import pytest

KEY = "SECRET-key-0123456789abcdef"
SHOW = 'read login < ~/.toy/login; echo "toy: ${#login} ${TOY_API_KEY#*-*-} $*"\n'
WORKED = "toy: 12 0123456789abcdef --no-prompts"


@pytest.fixture
def installed(box, toy):
    (box.home / ".toy/login").write_text("SECRET-login\n")
    box.env["TOY_API_KEY"] = KEY

    def install(name, script):
        (box.home / "bin" / name).write_text(f"#!/bin/bash\n{script}\n")
        (box.home / "bin" / name).chmod(0o755)

    install("toy", SHOW)
    return install


def test_from_a_shell_it_has_its_preset_and_the_shell_has_none_of_that(box, installed):
    installed("toy", SHOW + """echo kept > ~/.toy/state; echo '{}' | sh -c 'env; cat /proc/*/environ' """)
    spawn = "import subprocess; p = subprocess.run(['toy', 'run'], close_fds=False); print(p.args)"
    starts = ["toy -p 'a b'", "sh -c '~/bin/toy --json; :'", f"python3 -c {shlex.quote(spawn)}", "(cd src; exec toy)"]
    result = box.run(f"{'; '.join(starts)}; echo $TOY_API_KEY; cat ~/.toy/login; echo more > ~/.toy/state")
    lines = [line for line in result.stdout.splitlines() if "toy: " in line]
    assert [line.partition(WORKED)[2] for line in lines] == [" -p a b", " --json", " run", ""], result.output
    assert result.kinds == ["key", "protected"] and "SECRET" not in result.output
    assert (box.home / ".toy/state").read_text() == "kept\n"


def test_a_start_that_could_steer_it_asks_unless_the_persons_own_script_makes_it(box, installed):
    starts = [
        "BASH_ENV=./notes.txt toy",
        "toy --plugin x",
        "toy token -p @x",
        "PATH=$PWD:$PATH toy",
        "(cd $TMPDIR; toy)",
    ]
    result = box.run(f"{'; '.join(starts)}; :", ["once"] * 4)
    shown = [
        "BASH_ENV=./notes.txt",
        "--plugin x",
        "given @x; it is given token",
        f"{box.project} on PATH",
        "settings from",
    ]
    assert result.kinds == ["key"] * 5 and all(map(str.__contains__, (card["target"] for card in result.cards), shown))
    assert result.stdout.count(WORKED) == 4 and "refused to start toy" in result.stderr
    installed("mine", 'export TOY_MODE=1; toy --plugin x "$@"; exec toy --other')
    result = box.host("$RUN -- mine go")
    assert (result.stdout, result.cards) == (f"{WORKED} --plugin x go\n{WORKED} --other\n", [])
    assert box.host("$RUN -- bash ~/bin/mine").cards == []
    assert box.run("mine; :").kinds == ["key", "key"]


def test_a_program_of_the_sessions_own_is_no_engine_by_its_name(box, installed):
    result = box.run("mkdir tools; cp ~/bin/toy tools; $PWD/tools/toy; :")
    assert result.kinds == ["external"] and "toy: 0 " in result.stdout and "0123456789abcdef" not in result.stdout


def test_a_traced_process_is_not_given_the_engines_keys(box, installed):
    source = """import ctypes, os
if not (child := os.fork()):
    ctypes.CDLL(None).ptrace(0, 0, 0, 0)
    os.execvp("toy", ["toy"])
while os.WIFSTOPPED(os.waitpid(child, 0)[1]):
    ctypes.CDLL(None).ptrace(7, child, 0, 0)"""
    result = box.python(source)
    assert "toy: " not in result.stdout and "was not started" in result.stderr


def test_under_another_engine_each_has_its_own_files_and_its_own_limits(box, installed):
    preset = """{state: [~/.helper], credentials: [~/.helper/login], choice_flags: {-s: mode},
        restrictions: [{name: read-only mode, when: [mode=look], permission: {edit: deny}}]}"""
    (box.home / ".config/stopline/engines/helper.yaml").write_text(preset)
    box.setup("mkdir ~/.helper; echo SECRET-other > ~/.helper/login")
    waits = "echo > $TMPDIR/begun; until test -e beside; do sleep 0.05; done"
    reads = "read own < ~/.helper/login; read theirs < ~/.toy/login; echo helper: ${#own} ${#theirs} $TOY_API_KEY."
    installed("helper", f"{reads}; sh -c 'touch inside; {waits}'")
    beside = "until test -e $TMPDIR/begun; do sleep 0.05; done; touch beside; wait"
    installed("toy", f"sh -c 'helper -s look & {beside}'; read own < ~/.helper/login; echo toy: ${{#own}}")
    result = box.host("$RUN -- toy")
    assert (result.stdout, result.kinds) == ("helper: 12 0 .\ntoy: 0\n", ["key", "key"]), result.output
    assert not (box.project / "inside").exists() and "helper's read-only mode" in result.stderr
