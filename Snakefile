from snakemake.utils import min_version

min_version("9.27")


include: "rules/common.smk"
include: "rules/counts.smk"
include: "rules/search.smk"
include: "rules/scoring.smk"
include: "rules/ensembles.smk"
include: "rules/models.smk"


# Stored tables stand in for all that would make them.
if not study.config.tables:

    include: "rules/gathering.smk"


include: "rules/report.smk"
include: "rules/upkeep.smk"


rule all:
    default_target: True
    input:
        REPORT,
        files(paths.MODEL, study.models() + ensembles.models()),


rule counts:
    input:
        files(paths.COUNTS, study.folds()),


rule baselines:
    input:
        files(paths.SCHEME_SCORES, study.baselines()),
        files(paths.REFERENCE_SCORES, study.references()),


rule evolve:
    input:
        files(paths.EVOLVED_SCORES, study.searches()),


rule ensembles:
    input:
        files(paths.ENSEMBLE_SCORES, ensembles.methods()),
        files(paths.FUSED_SCORES, ensembles.fusions()),
        REPORT if ensembles.covers_the_study() else [],


rule models:
    input:
        files(paths.MODEL, study.models() + ensembles.models()),


rule figures:
    input:
        REPORT,
