"""Where the `stopline` program starts."""

import gc
import os
import sys
from typing import TYPE_CHECKING, NoReturn

from ..base.compiled_modules import CompiledModules
from ..base.errors import FAILURE_STATUS, StoplineError
from ..base.text import printable
from ..kernel import requirements

if TYPE_CHECKING:
    from ..session.plan import Options

_SWITCH_SECONDS = 0.001  # A paused call should not wait long behind a thread that is importing.
_OBJECTS_BETWEEN_COLLECTIONS = 20_000  # The usual 700 would have the policy searched for garbage as it is built.


def main() -> None:
    gc.disable()  # Imports make no garbage, and looking for it is a tenth of their time.
    sys.meta_path.insert(0, CompiledModules())
    try:
        if sys.argv[1:3] == ["run", "--"] and len(sys.argv) > 3:  # With no flag to parse, click need not be loaded.
            from ..session.plan import Options

            run_and_exit(Options(sys.argv[3:]))
        from .main import stopline

        gc.enable()
        stopline(prog_name="stopline")
    except StoplineError as error:
        print("stopline: " + "\n".join(map(printable, str(error).split("\n"))), file=sys.stderr)
        sys.exit(FAILURE_STATUS)
    except KeyboardInterrupt:
        sys.exit(130)


def run_and_exit(options: "Options", report: str | None = None, fail_on_refusal: bool = False) -> NoReturn:
    requirements.landlock_version()  # First, since inside a session even reading the settings is refused.
    from ..session.session import run

    gc.freeze()
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    gc.enable()
    sys.setswitchinterval(_SWITCH_SECONDS)
    options = options._replace(interactive=True)
    if report or fail_on_refusal:
        from ..session.report import run_and_report

        status = run_and_report(options, report, fail_on_refusal)
    else:
        status = run(options)
    sys.stdout.flush()
    os._exit(status)  # Everything is closed, and tearing the interpreter down would only take time.
