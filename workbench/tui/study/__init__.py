"""Putting a study together: the parts of the New screen."""
