"""The headless core under the command line, the app and the Python API."""

from workbench.client.client import Client, RunnerState

__all__ = ["Client", "RunnerState"]
