from snakemake.utils import min_version

min_version("9.27")


include: "rules/common.smk"
include: "rules/features.smk"
include: "rules/methods.smk"
include: "rules/report.smk"
include: "rules/upkeep.smk"


rule all:
    default_target: True
    input:
        lambda w: plan().reporting.pages(),
        lambda w: plan().runs.models(),


rule counts:
    input:
        lambda w: plan().study.counts(),


rule baselines:
    input:
        lambda w: plan().runs.baselines(),


rule evolve:
    input:
        lambda w: plan().searches.scores(),


rule ensembles:
    input:
        lambda w: plan().runs.ensembles() + plan().runs.fusions(),
        lambda w: paths.PAGE if plan().reporting.needs_no_further_search() else [],


rule models:
    input:
        lambda w: plan().runs.models(),
