rule score_scheme:
    input:
        counts=paths.COUNTS,
        changed=ledger.watch(paths.SCHEME_SCORES),
    output:
        scores=paths.SCHEME_SCORES,
    log:
        "logs/score_scheme/{dataset}/{features}/fold-{fold}/{method}.log",
    benchmark:
        "logs/score_scheme/{dataset}/{features}/fold-{fold}/{method}.tsv"
    conda:
        "../envs/evoweight.yaml"
    threads: cores.shared_by(study.baselines(scored=False) + study.searches(scored=False), costs.scoring)
    resources:
        **resources(costs.scoring),
    params:
        **stage("score", study.scoring_settings),
    shell:
        "{params.command} --log {log:q}"


rule score_reference:
    input:
        splits=paths.SPLITS,
        descriptors=lambda w: study.of_each_shard(paths.DESCRIPTORS, w),
        changed=ledger.watch(paths.REFERENCE_SCORES),
    output:
        scores=paths.REFERENCE_SCORES,
    log:
        "logs/score_reference/{dataset}/{features}/fold-{fold}/{method}.log",
    benchmark:
        "logs/score_reference/{dataset}/{features}/fold-{fold}/{method}.tsv"
    conda:
        "../envs/evoweight.yaml"
    threads: cores.one
    resources:
        **resources(costs.reference),
    params:
        **stage("score_reference", study.reference_settings),
    shell:
        "{params.command} --log {log:q}"


rule score_evolved:
    input:
        counts=paths.COUNTS,
        formula=paths.FORMULA,
        changed=ledger.watch(paths.EVOLVED_SCORES),
    output:
        scores=paths.EVOLVED_SCORES,
    log:
        "logs/score_evolved/{dataset}/{features}/fold-{fold}/{preset}-{seed}.log",
    benchmark:
        "logs/score_evolved/{dataset}/{features}/fold-{fold}/{preset}-{seed}.tsv"
    conda:
        "../envs/evoweight.yaml"
    threads: cores.shared_by(study.searches(scored=False), costs.scoring)
    resources:
        **resources(costs.scoring),
    params:
        **stage("score", study.scoring_settings),
    shell:
        "{params.command} --log {log:q}"
