import compileall
import importlib.util

from stopline.base.compiled_modules import CompiledModules


def test_only_a_current_compiled_file_is_taken(tmp_path):
    def find(name):
        return CompiledModules().find_spec(f"stopline.{name}", [str(tmp_path)])

    (tmp_path / "package").mkdir()
    for name in ("package/__init__.py", "module.py"):
        (tmp_path / name).write_text("answer = 1\n")
    assert find("module") is None
    compileall.compile_dir(tmp_path, quiet=1)
    module = importlib.util.module_from_spec(spec := find("module"))
    spec.loader.exec_module(module)
    assert (module.answer, module.__file__) == (1, str(tmp_path / "module.py"))
    assert find("package").submodule_search_locations == [str(tmp_path / "package")]
    (tmp_path / "module.py").write_text("answer = 22\n")
    assert find("module") is None
