"""The terminal app: a thin face on `workbench.client`."""

import gc
import os
import sys
import threading
import time
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from workbench.client import Client
    from workbench.experiment.study import Study


def launch(client: "Client", study: "Study | None" = None) -> None:
    """Run the app until the user quits. A `study` is queued first, and watched."""
    gc.disable()
    # A key's effects arrive in two or three frames: at Textual's 60 a second, that is 50 ms.
    os.environ.setdefault("TEXTUAL_FPS", "250")
    from workbench.tui.app import Workbench

    # By default, collections walk all the imported code and stored runs while a key waits.
    gc.freeze()
    gc.set_threshold(2_000, 5, 500)
    gc.enable()
    # A key must not wait 5 ms, again and again, for a thread that is sorting ten thousand runs.
    sys.setswitchinterval(0.0005)
    threading.Thread(target=_end_with_terminal, daemon=True).start()
    app = Workbench(client, study)
    if error := app.run():
        raise error
    if app.return_code:
        raise SystemExit(app.return_code)
    if client.store.unfinished():
        print("The runs go on. `workbench` shows them again.", file=sys.stderr)


def _end_with_terminal() -> None:
    """When SSH drops with no SIGHUP, Textual spins on the dead terminal and cannot shut down."""
    while os.isatty(0):
        time.sleep(0.5)
    os._exit(129)  # the app holds nothing unsaved, and its child process follows it
