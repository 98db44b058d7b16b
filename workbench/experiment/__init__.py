"""From a study to runs and folds, and the computing of one fold."""
