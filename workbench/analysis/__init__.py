"""Matrices, statistics and reports over stored results."""
