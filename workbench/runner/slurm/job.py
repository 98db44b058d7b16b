"""Inside a Slurm job: a pool like the local one, which works from the board until it is bare."""

import time
from contextlib import closing

from workbench import space
from workbench.experiment.plan import TaskId
from workbench.runner.pool import Pool
from workbench.runner.queue import Queue
from workbench.runner.signals import termination
from workbench.runner.slurm.board import Board
from workbench.workspace import Workspace

_READ_SECONDS = 0.5
_IDLE_SECONDS = 1.5


def work(workspace: Workspace, board: Board) -> None:
    import submitit

    terminated = termination()  # submitit would ignore SIGTERM
    job_id = submitit.JobEnvironment().job_id
    queue = Queue(lambda task: board.claim(task.fit, job_id))
    mark, read, active = b"", 0.0, time.monotonic()
    reported: list[TaskId] = []
    with closing(Pool(workspace, queue)) as pool:
        while not terminated() and (moment := time.monotonic()) - active < _IDLE_SECONDS:
            if moment - read > _READ_SECONDS:
                read = moment
                if news := board.orders(mark):
                    mark = news[0]
                    queue.update(news[1])
            try:
                pool.dispatch()
                if (running := [task.id for task in pool.tasks]) != reported:
                    board.report(job_id, running)
                    reported = running
            except OSError as error:
                if not space.is_full(error):
                    raise
            pool.wait(0.1)
            if reported or pool.busy:
                active = time.monotonic()
