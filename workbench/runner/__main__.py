"""The runner's process, which clients start on demand."""

import json
import logging
import signal
import sys

from workbench.runner.loop import serve
from workbench.runner.site import Site
from workbench.workspace import Workspace

logging.basicConfig(format="%(asctime)s %(process)d %(message)s", level=logging.INFO)
signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
serve(Workspace.locate(), Site(**json.loads(sys.argv[1])))
