from snakemake.utils import min_version

# Earlier versions cannot put back an output that is marked `update` when its job fails.
min_version("9.14.0")


include: "rules/common.smk"
include: "rules/features.smk"
include: "rules/methods.smk"
include: "rules/many_rows.smk"
include: "rules/report.smk"
include: "rules/maps.smk"
include: "rules/upkeep.smk"


# It tells a cluster's jobs where this run has noted its plan.
envvars:
    "EVOWEIGHT_RUN",


rule all:
    """Make everything. This is the default."""
    default_target: True
    input:
        target("all"),


rule counts:
    """Make the counts, or other encoded words, of every fold."""
    input:
        target("counts"),


rule baselines:
    """Score the standard schemes, your formulas, `pooled-svm` and `1-nn`."""
    input:
        target("baselines"),


rule evolve:
    """Run all searches, and score their formulas."""
    input:
        target("evolve"),


rule ensembles:
    """Score the ensembles and fusions. Make the report too, unless it would wait for other searches."""
    input:
        target("ensembles"),


rule models:
    """Save the models."""
    input:
        target("models"),
