"""The runner's process, which clients start on demand."""

import json
import logging
import sys

import psutil

from workbench.errors import InputError
from workbench.runner.loop import serve
from workbench.runner.signals import termination
from workbench.runner.site import Site
from workbench.workspace import Workspace


def main() -> None:
    terminated = termination()
    logging.basicConfig(format="%(asctime)s %(process)d %(message)s", level=logging.INFO)
    site = Site.from_json(json.loads(sys.argv[1]))
    # Without control groups, Slurm loses track of a process whose parent has left.
    ancestors = psutil.Process().parents() if site.allocation else []
    steps = [ancestor for ancestor in ancestors if ancestor.name() == "slurmstepd"]
    try:
        serve(
            Workspace.locate(),
            site,
            lambda: terminated() or not all(step.is_running() for step in steps),
        )
    except InputError as error:
        sys.exit(str(error))


main()
