"""Study files, and the built-in studies."""
