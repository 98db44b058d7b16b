"""Which document representation to use, how sure that is, and what it costs."""
