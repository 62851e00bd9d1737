import ast
import collections
from graphlib import TopologicalSorter
from pathlib import Path

import grimp

import stopline


def test_no_modules_import_each_other_in_a_circle():
    graph = grimp.build_graph("stopline", cache_dir=None)
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    assert "stopline.broker.worker" in TopologicalSorter(imports).static_order()


def test_no_two_classes_have_one_name():
    """The public API has names of its own."""
    files = [file for file in Path(stopline.__file__).parent.rglob("*.py") if file.name != "api.py"]
    nodes = (node for file in files for node in ast.walk(ast.parse(file.read_text())))
    names = collections.Counter(node.name.lstrip("_") for node in nodes if isinstance(node, ast.ClassDef))
    assert names["Request"] == 1
    assert [name for name, count in names.items() if count > 1] == []
