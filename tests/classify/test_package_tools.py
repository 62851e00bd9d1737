"""A tool is known by what its process runs, not by what its arguments mention."""

import os
import subprocess
import sys

import pytest

from stopline.classify import package_tools

WAIT = "print(flush=True); input()"


@pytest.mark.parametrize(
    ("arguments", "tool"),
    [
        (["-W", "ignore", "bin/pip3.11", "install"], "pip"),
        (["-m", "poetry", "remove"], "poetry"),
        (["-c", WAIT, "pip"], ""),
        (["other.py", "pip"], ""),
    ],
)
def test_an_interpreter_is_the_tool_that_it_runs(box, arguments, tool):
    (box.project / "bin").mkdir()
    for script in ("bin/pip3.11", "poetry.py", "other.py"):
        (box.project / script).write_text(WAIT)
    with subprocess.Popen([sys.executable, *arguments], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        process.stdout.readline()
        assert package_tools.tool_of(process.pid) == tool
        process.communicate(b"\n")


def test_a_title_counts_only_where_it_has_replaced_the_arguments_and_a_link_is_followed(box):
    box.setup("echo 'echo; read a; read b' | tee other.sh mvnw; ln -s mvnw build")

    def tool(*words):
        with subprocess.Popen(words, executable="/bin/sh", stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
            os.write(process.stdin.fileno(), b"echo\n")
            process.stdout.readline()
            return package_tools.tool_of(process.pid)

    assert [tool("npm install"), tool("npm", "other.sh"), tool("sh", f"{box.project}/build")] == ["npm", "", "mvnw"]


@pytest.mark.tools
def test_java_is_known_by_its_main_class_also_after_a_file_of_options(box):
    (box.project / "options").write_text("-XX:TieredStopAtLevel=1 -XX:-UsePerfData")
    code = (
        "class A { public static void main(String[] a) throws Exception { System.out.println(); System.in.read(); } }"
    )
    (box.project / "A.java").write_text(code)
    with subprocess.Popen(["java", "@options", "A.java"], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        process.stdout.readline()
        assert package_tools.called(process.pid) == "A.java"
        process.communicate(b"\n")
