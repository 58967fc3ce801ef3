from snakemake.utils import min_version

min_version("9.27")


include: "rules/common.smk"
include: "rules/counts.smk"
include: "rules/search.smk"
include: "rules/scoring.smk"
include: "rules/models.smk"
include: "rules/report.smk"


rule all:
    default_target: True
    input:
        REPORT,
        files(paths.MODEL, study.models()),


rule counts:
    input:
        files(paths.COUNTS, study.folds()),


rule baselines:
    input:
        files(paths.SCHEME_SCORES, study.baselines()),


rule evolve:
    input:
        files(paths.EVOLVED_SCORES, study.searches()),


rule models:
    input:
        files(paths.MODEL, study.models()),


rule figures:
    input:
        REPORT,
