"""Computing a site's tasks in Slurm jobs."""
