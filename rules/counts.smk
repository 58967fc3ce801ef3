rule split:
    output:
        splits=paths.SPLITS,
    log:
        "logs/split/{dataset}.log",
    benchmark:
        "logs/split/{dataset}.tsv"
    localrule: True
    conda:
        "../envs/evoweight.yaml"
    threads: cores.claim(1)
    resources:
        mem_mb=500,
        runtime=5,
    params:
        **stage("split", study.split_settings),
    shell:
        "{params.command} --log {log:q}"


rule sample_descriptors:
    output:
        descriptors=paths.DESCRIPTORS,
    log:
        "logs/sample_descriptors/{dataset}/{features}/{shard}.log",
    benchmark:
        "logs/sample_descriptors/{dataset}/{features}/{shard}.tsv"
    conda:
        "../envs/evoweight.yaml"
    threads: cores.shared_by(study.shards())
    resources:
        mem_mb=2000,
        runtime=30,
    params:
        **stage("sample_descriptors", study.descriptor_settings),
    shell:
        "{params.command} --log {log:q}"


rule learn_vocabulary:
    input:
        descriptors=lambda w: study.of_each_shard(paths.DESCRIPTORS, w),
    output:
        vocabulary=paths.VOCABULARY,
    log:
        "logs/learn_vocabulary/{dataset}/{features}/fold-{fold}.log",
    benchmark:
        "logs/learn_vocabulary/{dataset}/{features}/fold-{fold}.tsv"
    conda:
        "../envs/evoweight.yaml"
    threads: cores.shared_by(study.folds(scored=False))
    resources:
        mem_mb=2000,
        runtime=30,
    params:
        **stage("learn_vocabulary", study.vocabulary_settings),
    shell:
        "{params.command} --log {log:q}"


rule count_shard:
    input:
        vocabularies=lambda w: study.of_each_fold(paths.VOCABULARY, w),
    output:
        counts=paths.SHARD_COUNTS,
    log:
        "logs/count_shard/{dataset}/{features}/{shard}.log",
    benchmark:
        "logs/count_shard/{dataset}/{features}/{shard}.tsv"
    conda:
        "../envs/evoweight.yaml"
    threads: cores.shared_by(study.shards())
    resources:
        mem_mb=2000,
        runtime=60,
    params:
        **stage("count_shard", study.shard_count_settings),
    shell:
        "{params.command} --log {log:q}"


rule join_counts:
    input:
        splits=paths.SPLITS,
        vocabulary=paths.VOCABULARY,
        shards=lambda w: study.of_each_shard(paths.SHARD_COUNTS, w),
    output:
        counts=paths.COUNTS,
    log:
        "logs/join_counts/{dataset}/{features}/fold-{fold}.log",
    benchmark:
        "logs/join_counts/{dataset}/{features}/fold-{fold}.tsv"
    wildcard_constraints:
        features="(?!counts/)" + paths.ID_PATTERN,
    conda:
        "../envs/evoweight.yaml"
    threads: cores.claim(1)
    resources:
        mem_mb=4000,
        runtime=30,
    params:
        **stage("join_counts", study.count_settings),
    shell:
        "{params.command} --log {log:q}"


rule import_counts:
    input:
        splits=paths.SPLITS,
    output:
        counts=paths.COUNTS,
    log:
        "logs/import_counts/{dataset}/{features}/fold-{fold}.log",
    benchmark:
        "logs/import_counts/{dataset}/{features}/fold-{fold}.tsv"
    wildcard_constraints:
        features="counts",
    conda:
        "../envs/evoweight.yaml"
    threads: cores.claim(1)
    resources:
        mem_mb=8000,
        runtime=60,
    params:
        **stage("import_counts", study.import_settings),
    shell:
        "{params.command} --log {log:q}"
