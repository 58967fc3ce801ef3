from snakemake.utils import min_version

min_version("9.27")


include: "rules/common.smk"
include: "rules/features.smk"
include: "rules/methods.smk"
include: "rules/report.smk"
include: "rules/upkeep.smk"


engine.guard(with_prefix(""), study)


rule all:
    """Make everything. This is the default."""
    default_target: True
    input:
        lambda w: plan().reporting.pages(),
        lambda w: plan().runs.models(),


rule counts:
    """Make the counts, or other encoded words, of every fold."""
    input:
        lambda w: plan().study.counts(),


rule baselines:
    """Score the standard schemes, your formulas, `pooled-svm` and `1-nn`."""
    input:
        lambda w: plan().runs.baselines(),


rule evolve:
    """Run all searches, and score their formulas."""
    input:
        lambda w: plan().searches.scores(),


rule ensembles:
    """Score the ensembles and fusions. Make the report too, unless it would wait for other searches."""
    input:
        lambda w: plan().runs.ensembles() + plan().runs.fusions(),
        lambda w: paths.PAGE if plan().reporting.needs_no_further_search() else [],


rule models:
    """Save the models."""
    input:
        lambda w: plan().runs.models(),
