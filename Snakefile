from snakemake.utils import min_version

min_version("9.27")


include: "rules/common.smk"
include: "rules/counts.smk"
include: "rules/search.smk"
include: "rules/scoring.smk"
include: "rules/report.smk"


rule all:
    default_target: True
    input:
        REPORT,


rule counts:
    input:
        files(paths.COUNTS, study.folds()),


rule baselines:
    input:
        files(paths.SCHEME_SCORES, study.baselines()),


rule evolve:
    input:
        files(paths.EVOLVED_SCORES, study.searches()),


rule figures:
    input:
        REPORT,
