rule split:
    input:
        changed=ledger.watch(paths.SPLITS),
    output:
        splits=paths.SPLITS,
    log:
        "logs/split/{dataset}.log",
    benchmark:
        "logs/split/{dataset}.tsv"
    localrule: True
    conda:
        "../envs/evoweight.yaml"
    threads: cores.one
    resources:
        **resources(costs.small),
    params:
        **stage("split", study.split_settings),
    shell:
        "{params.command} --log {log:q}"


rule sample_descriptors:
    input:
        changed=ledger.watch(paths.DESCRIPTORS),
    output:
        descriptors=paths.DESCRIPTORS,
    log:
        "logs/sample_descriptors/{dataset}/{features}/{shard}.log",
    benchmark:
        "logs/sample_descriptors/{dataset}/{features}/{shard}.tsv"
    conda:
        "../envs/evoweight.yaml"
    threads: cores.shared_by(study.shards(), costs.descriptors)
    resources:
        **resources(costs.descriptors),
    params:
        **stage("sample_descriptors", study.descriptor_settings),
    shell:
        "{params.command} --log {log:q}"


rule learn_vocabulary:
    input:
        descriptors=lambda w: study.of_each_shard(paths.DESCRIPTORS, w),
        changed=ledger.watch(paths.VOCABULARY),
    output:
        vocabulary=paths.VOCABULARY,
    log:
        "logs/learn_vocabulary/{dataset}/{features}/fold-{fold}.log",
    benchmark:
        "logs/learn_vocabulary/{dataset}/{features}/fold-{fold}.tsv"
    conda:
        "../envs/evoweight.yaml"
    threads: cores.shared_by(study.folds(scored=False), costs.vocabulary)
    resources:
        **resources(costs.vocabulary),
    params:
        **stage("learn_vocabulary", study.vocabulary_settings),
    shell:
        "{params.command} --log {log:q}"


rule count_shard:
    input:
        descriptors=study.kept_descriptors,
        vocabularies=lambda w: study.of_each_fold(paths.VOCABULARY, w),
        changed=ledger.watch(paths.SHARD_COUNTS),
    output:
        counts=paths.SHARD_COUNTS,
    log:
        "logs/count_shard/{dataset}/{features}/{shard}.log",
    benchmark:
        "logs/count_shard/{dataset}/{features}/{shard}.tsv"
    conda:
        "../envs/evoweight.yaml"
    threads: cores.shared_by(study.shards(), costs.shard_counts)
    resources:
        **resources(costs.shard_counts),
    params:
        **stage("count_shard", study.shard_count_settings),
    shell:
        "{params.command} --log {log:q}"


rule join_counts:
    input:
        splits=paths.SPLITS,
        vocabulary=paths.VOCABULARY,
        shards=lambda w: study.of_each_shard(paths.SHARD_COUNTS, w),
        changed=ledger.watch(paths.COUNTS),
    output:
        counts=paths.COUNTS,
    log:
        "logs/join_counts/{dataset}/{features}/fold-{fold}.log",
    benchmark:
        "logs/join_counts/{dataset}/{features}/fold-{fold}.tsv"
    wildcard_constraints:
        features=f"(?!counts/){paths.ID_PATTERN}",
    conda:
        "../envs/evoweight.yaml"
    threads: cores.one
    resources:
        **resources(costs.counts),
    params:
        **stage("join_counts", study.count_settings),
    shell:
        "{params.command} --log {log:q}"


rule import_counts:
    input:
        splits=paths.SPLITS,
        changed=ledger.watch(paths.COUNTS),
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
    threads: cores.one
    resources:
        **resources(costs.counts),
    params:
        **stage("import_counts", study.import_settings),
    shell:
        "{params.command} --log {log:q}"
