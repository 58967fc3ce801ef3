# snakemake --profile profiles/slurm --configfile study.yaml
# Fill in these two, or leave them out to get your cluster's defaults. See docs/cluster.md.
default-resources:
  - tmpdir=system_tmpdir
  # - slurm_account=my-account
  # - slurm_partition=my-partition

executor: slurm
jobs: 200
local-cores: 2
latency-wait: 60
# Each retry asks for twice the memory and time, and a search goes on from its checkpoint.
retries: 2
keep-going: true
rerun-incomplete: true
# Each finished job leaves a timer that wakes Snakemake once in this span, so a long one keeps it idle.
max-jobs-per-timespan: 200/20s
