"""A study as tables and figures, beside the published ones."""
