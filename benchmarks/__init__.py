"""Timings of the workbench beside its peers. Run one with `python -m benchmarks.NAME`."""
