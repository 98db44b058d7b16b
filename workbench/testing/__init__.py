"""The plugin contract as checks, for `workbench plugins check` and for a plugin's own tests."""

from workbench.testing.checking import check_plugin, examine
from workbench.testing.verdicts import Examination, Verdict

__all__ = ["Examination", "Verdict", "check_plugin", "examine"]
