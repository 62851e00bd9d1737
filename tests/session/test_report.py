import json


def test_automation_gets_a_report_and_a_failing_status(box):
    flags = "--profile ci --fail-on-refusal --report ~/report.json"
    assert box.run("echo new > made.txt; cat .env; true", flags=flags).status == 77
    report = json.loads((box.home / "report.json").read_text())
    assert (report["status"], report["refusals"]) == (0, 1)
    assert [(each["verdict"], each["kind"]) for each in report["verdicts"]] == [("deny", "key")]
    assert [each["target"] for each in report["changes"]] == [str(box.project / "made.txt")]
    assert [box.run(script, flags=flags).status for script in ("true", "cat .env; exit 3")] == [0, 3]


def test_the_report_is_never_written_through_a_link_that_the_session_made(box):
    result = box.run("ln -s ~/other/one.txt report.json", flags="--report report.json")
    assert (result.status, (box.other / "one.txt").read_text()) == (125, "outside-one\n")
    assert "--report" in box.run("touch ran", flags="--report no/such/folder").stderr
    assert not (box.project / "ran").exists()
