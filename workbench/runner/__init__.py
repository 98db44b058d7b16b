"""The background process that schedules tasks and writes the database."""
