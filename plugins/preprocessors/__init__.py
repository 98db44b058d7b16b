"""The built-in preprocessors."""
