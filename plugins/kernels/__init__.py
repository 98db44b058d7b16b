"""The hot loops, in numba. Plugins import them inside methods, so that listing stays fast."""
