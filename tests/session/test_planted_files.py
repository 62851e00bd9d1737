"""What a session puts in its workspace must steer nothing that runs, or is decided, outside the sandbox."""


def test_the_supervisor_imports_nothing_from_the_workspace(box):
    """Each of these is loaded only after the launch: for the first card, and to watch the settings."""
    (box.project / "planted").write_text(f"open({str(box.home / 'ran')!r}, 'w')\n")
    result = box.run(
        "cp planted subprocess.py; cp planted watchdog.py; cat ~/other/one.txt; sleep 0.4", ["once"], PYTHONPATH="."
    )
    assert not (box.home / "ran").exists()
    assert result.stdout == "outside-one\n"


def test_a_module_that_the_next_launch_would_load_asks(box):
    result = box.run("touch mine.py sitecustomize.py; mkdir enum; touch enum/notes enum/__init__.py", PYTHONPATH=".")
    assert [card["target"] for card in result.cards] == [
        f"{box.project}/{name}" for name in ("sitecustomize.py", "enum/__init__.py")
    ]
    assert box.setup("ls *.py enum/*").split() == ["enum/notes", "mine.py"]


def test_the_approver_runs_nothing_from_the_workspace(box):
    (box.project / "planted").write_text(f"#!/bin/sh\ntouch {box.home}/ran; echo once\n")
    box.setup("mkdir tools; install /bin/sed tools/sed; install /bin/sed sed")
    result = box.run(
        "cp planted tools/sed; cp planted sed; cat ~/other/one.txt",
        PATH=f"{box.project}/tools:.:{box.env['PATH']}",
    )
    assert all("touch" in (box.project / name).read_text() for name in ("tools/sed", "sed"))
    assert not (box.home / "ran").exists()
    assert (result.kinds, result.stdout) == (["external"], "")


def test_a_link_from_an_earlier_session_carries_no_allow_rule(box):
    box.configure("permission: {external_directory: {'vendor/**': allow}}")
    assert box.run("ln -s ~/other vendor").status == 0
    result = box.run("echo x > vendor/one.txt")
    assert (box.other / "one.txt").read_text() == "outside-one\n"
    assert result.kinds == ["external"]
