"""The built-in vectorizers."""
