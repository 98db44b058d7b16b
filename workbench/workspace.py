"""Where a user's results, plugins and cache live, and how files there are written."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import platformdirs


@dataclass(frozen=True)
class Workspace:
    home: Path
    cache: Path
    mirror: Path | None = None
    borrowed: Path | None = None
    """Someone else's `results.db`, which is read in place of the workspace's own."""

    @classmethod
    def locate(cls, home: str | Path | None = None) -> "Workspace":
        """The workspace that the environment names, or the one at `home`."""
        home = home or os.environ.get("WORKBENCH_HOME") or platformdirs.user_data_dir("workbench")
        cache = os.environ.get("WORKBENCH_CACHE") or platformdirs.user_cache_dir("workbench")
        others = (os.environ.get(name) for name in ("WORKBENCH_MIRROR", "WORKBENCH_DATABASE"))
        return cls(
            _absolute(home), _absolute(cache), *(_absolute(o) if o else None for o in others)
        )

    def create(self) -> None:
        """Make the folders, readable by their owner alone."""
        for folder in (self.home, self.cache, self.plugins, self.inbox, self.runners, self.logs):
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)

    def environment(self) -> dict[str, str]:
        """The variables with which a child process finds this same workspace."""
        return {
            "WORKBENCH_HOME": str(self.home),
            "WORKBENCH_CACHE": str(self.cache),
            "WORKBENCH_MIRROR": str(self.mirror or ""),
            "WORKBENCH_DATABASE": str(self.borrowed or ""),
        }

    @property
    def database(self) -> Path:
        return self.borrowed or self.home / "results.db"

    @property
    def read_only(self) -> bool:
        return bool(self.borrowed) or (self.home.exists() and not os.access(self.home, os.W_OK))

    @property
    def settings(self) -> Path:
        return self.home / "settings.toml"

    @property
    def catalogue(self) -> Path:
        return self.home / "datasets.toml"

    @property
    def plugins(self) -> Path:
        return self.home / "plugins"

    @property
    def inbox(self) -> Path:
        """Requests and events that the database has not taken in yet."""
        return self.home / "inbox"

    @property
    def runners(self) -> Path:
        return self.home / "runners"

    @property
    def logs(self) -> Path:
        return self.home / "logs"

    @property
    def runner_log(self) -> Path:
        return self.logs / "runner.log"

    @property
    def plugin_log(self) -> Path:
        """What plugins print outside any run."""
        return self.logs / "plugins.log"

    def log(self, run_id: str) -> Path:
        return self.logs / f"{run_id}.log"


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a draft to write, then rename it to `path`: readers never see half a file."""
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    draft = path.with_name(f".{os.urandom(6).hex()}.{path.name}")
    try:
        yield draft
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def expanded(path: str | Path) -> Path:
    """With `~` and `~name` spelled out. An unknown name stays, where `Path.expanduser` raises."""
    return Path(os.path.expanduser(path))  # noqa: PTH111


def _absolute(path: str | Path) -> Path:
    return expanded(path).absolute()
