rule describe_shard:
    input:
        changed=ledger.watch(paths.COLUMNS),
    output:
        columns=paths.COLUMNS,
    log:
        "logs/describe_shard/{dataset}/{features}/{shard}.log",
    benchmark:
        "logs/describe_shard/{dataset}/{features}/{shard}.tsv"
    conda:
        "../envs/evoweight.yaml"
    threads: cores.shared_by(ensembles.shards(), costs.descriptors)
    resources:
        **resources(costs.descriptors),
    params:
        **stage("describe_shard", study.descriptor_settings),
    shell:
        "{params.command} --log {log:q}"


rule import_table:
    input:
        changed=ledger.watch(paths.TABLE),
    output:
        columns=paths.TABLE,
    log:
        "logs/import_table/{dataset}.log",
    benchmark:
        "logs/import_table/{dataset}.tsv"
    localrule: True
    conda:
        "../envs/evoweight.yaml"
    threads: cores.one
    resources:
        **resources(costs.small),
    params:
        **stage("import_table", study.import_settings),
    shell:
        "{params.command} --log {log:q}"


rule reduce_words:
    input:
        unpack(ensembles.reduction_inputs),
        changed=ledger.watch(paths.REDUCED),
    output:
        columns=paths.REDUCED,
    log:
        "logs/reduce_words/{dataset}/{features}/fold-{fold}/{preset}.log",
    benchmark:
        "logs/reduce_words/{dataset}/{features}/fold-{fold}/{preset}.tsv"
    conda:
        "../envs/evoweight.yaml"
    threads: cores.one
    resources:
        **resources(costs.model),
    params:
        **stage("reduce_words", ensembles.reduction_settings),
    shell:
        "{params.command} --log {log:q}"


rule train_member:
    input:
        unpack(ensembles.member_inputs),
        changed=ledger.watch(paths.ENSEMBLE_SCORES),
    output:
        scores=paths.ENSEMBLE_SCORES,
    log:
        "logs/train_member/{dataset}/{features}/{preset}/{method}.log",
    benchmark:
        "logs/train_member/{dataset}/{features}/{preset}/{method}.tsv"
    wildcard_constraints:
        method=paths.one_of(MEMBERS),
    conda:
        "../envs/evoweight.yaml"
    threads: cores.shared_by(ensembles.members(), costs.member)
    resources:
        **resources(costs.member),
    params:
        **stage("train_member", ensembles.member_settings),
    shell:
        "{params.command} --log {log:q}"


rule fuse_members:
    input:
        unpack(ensembles.recipe_inputs),
        changed=ledger.watch(paths.ENSEMBLE_SCORES),
    output:
        scores=paths.ENSEMBLE_SCORES,
    log:
        "logs/fuse_members/{dataset}/{features}/{preset}/{method}.log",
    benchmark:
        "logs/fuse_members/{dataset}/{features}/{preset}/{method}.tsv"
    wildcard_constraints:
        method=paths.one_of(ensembles.recipes),
    localrule: True
    conda:
        "../envs/evoweight.yaml"
    threads: cores.one
    resources:
        **resources(costs.small),
    params:
        **stage("fuse_members", ensembles.recipe_settings),
    shell:
        "{params.command} --log {log:q}"


rule score_fused:
    input:
        unpack(ensembles.fusion_inputs),
        changed=ledger.watch(paths.FUSED_SCORES),
    output:
        scores=paths.FUSED_SCORES,
    log:
        "logs/score_fused/{dataset}/{features}/fold-{fold}/{preset}.log",
    benchmark:
        "logs/score_fused/{dataset}/{features}/fold-{fold}/{preset}.tsv"
    conda:
        "../envs/evoweight.yaml"
    threads: cores.shared_by(ensembles.fusions(), costs.fusion)
    resources:
        **resources(costs.fusion),
    params:
        **stage("score_fused", ensembles.fusion_settings),
    shell:
        "{params.command} --log {log:q}"
