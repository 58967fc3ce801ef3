# Snakemake loads this by itself. A job that a kill cut short is done again without being asked.
rerun-incomplete: true
# The usual scheduler starts a solver whenever a job ends.
scheduler: greedy
