from pathlib import Path

DEMO = Path(__file__).parents[1] / "examples/demo"


def test_the_demo_does_what_it_says(box):
    lines = "git log --oneline; cat .env; python3 orders.py; cat ~/notes/todo.txt; rm ~/notes/todo.txt"
    result = box.host(f"echo '{lines}' | {DEMO} --approver {box.approver}", ["placeholders", "once", "once"])
    key = result.stdout.split(".env is ")[1].partition(".")[0]
    assert result.kinds == ["key", "key", "external", "stop_line"], result.output
    assert result.output.count(key) == 1 and "SHOP_KEY=stopline" in result.stdout and "3 open orders" in result.stdout
