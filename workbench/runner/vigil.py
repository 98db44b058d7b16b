"""Watching a task from outside its process: its memory, its time, and whether it has hung."""

import time
from contextlib import suppress

import psutil

from workbench.experiment.plan import Task
from workbench.isolated import Waiting
from workbench.store.inbox import POSTING
from workbench.text import duration

STALLED_SECONDS = 180.0
"""A task has hung after this long with no progress reported and next to no CPU used..."""
SILENT_SECONDS = 24 * 3600.0
"""...or this long with no progress reported. A run's own time limit replaces both."""

_BUSY_SHARE = 0.01
_LONGEST_STEP = 2.0  # more than this between looks, and the watcher was itself suspended
_FAMILY_SECONDS = 5.0  # finding a process's children reads all of /proc
_WORKING = psutil.STATUS_RUNNING, psutil.STATUS_DISK_SLEEP


class Vigil:
    def __init__(self, task: Task, pid: int) -> None:
        self.task = task
        self.memory = self.peak = 0
        """Bytes, without the mapped files that the kernel can drop."""
        self.seconds = 0.0
        self.waiting = Waiting(False)
        self.posting = False
        self._family = [psutil.Process(pid)]
        self._cpu: dict[int, float] = {}
        self._looked = time.monotonic()
        self._counted = self._progressed = self._worked = self._work = 0.0

    def hear(self, news: object) -> None:
        """Any word from the task is a sign of life."""
        if isinstance(news, Waiting):
            self.waiting = news
        self.posting |= news == POSTING
        self._progressed = self._worked = self.seconds

    def look(self) -> None:
        moment = time.monotonic()
        step, self._looked = min(moment - self._looked, _LONGEST_STEP), moment
        self.seconds += 0 if self.waiting.begun else step
        if self.seconds - self._counted > _FAMILY_SECONDS:
            self._counted = self.seconds
            with suppress(psutil.Error):
                self._family[1:] = self._family[0].children(recursive=True)
        self.memory = 0
        for process in self._family:
            with suppress(psutil.Error), process.oneshot():
                pages, cpu = process.memory_info(), sum(process.cpu_times()[:4])
                self.memory += pages.rss - getattr(pages, "shared", 0)
                used = cpu - self._cpu.get(process.pid, cpu)
                self._cpu[process.pid] = cpu
                # On a crowded host, an honest fit may wait for a core most of the time.
                self._work += step if process.status() in _WORKING else used
        self.peak = max(self.peak, self.memory)
        if self._work > _BUSY_SHARE * STALLED_SECONDS:
            self._work, self._worked = 0.0, self.seconds

    def verdict(self) -> str:
        """Why the task must be stopped, if it must."""
        if limit := self.task.plan.time_limit:
            if self.seconds <= limit:
                return ""
            return f"It passed its time limit of {duration(limit)}. Retry with more --time-limit."
        if self.seconds - self._worked > STALLED_SECONDS:
            sign = f"used no CPU and reported no progress for {duration(STALLED_SECONDS)}"
        elif self.seconds - self._progressed > SILENT_SECONDS:
            sign = f"reported no progress for {duration(SILENT_SECONDS)}"
        else:
            return ""
        return f"It seems to hang: it {sign}. If that is expected, retry with a --time-limit."
