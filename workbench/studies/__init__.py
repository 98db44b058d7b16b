"""Study files: the built-in ones, and reading and writing a user's."""

from workbench.studies.loading import built_in, grid_file, load

__all__ = ["built_in", "grid_file", "load"]
