"""What can be run: plugins, their options and specs, and the files they download."""
