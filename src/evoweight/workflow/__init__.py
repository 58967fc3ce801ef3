"""What the Snakefile needs to plan its jobs."""
