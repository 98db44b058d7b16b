"""A run's pipeline, refitted on all its rows and saved as one file that works anywhere."""
