rule describe_shard:
    output:
        columns=paths.COLUMNS,
    log:
        "logs/describe_shard/{dataset}/{features}/{shard}.log",
    benchmark:
        "logs/describe_shard/{dataset}/{features}/{shard}.tsv"
    conda:
        "../envs/evoweight.yaml"
    threads: cores.shared_by(ensembles.shards())
    resources:
        mem_mb=2000,
        runtime=60,
    params:
        **stage("describe_shard", study.descriptor_settings),
    shell:
        "{params.command} --log {log:q}"


rule import_table:
    output:
        columns=paths.TABLE,
    log:
        "logs/import_table/{dataset}.log",
    benchmark:
        "logs/import_table/{dataset}.tsv"
    conda:
        "../envs/evoweight.yaml"
    threads: cores.claim(1)
    resources:
        mem_mb=2000,
        runtime=60,
    params:
        **stage("import_table", study.import_settings),
    shell:
        "{params.command} --log {log:q}"


rule reduce_words:
    input:
        unpack(ensembles.reduction_inputs),
    output:
        columns=paths.REDUCED,
    log:
        "logs/reduce_words/{dataset}/{features}/fold-{fold}/{preset}.log",
    benchmark:
        "logs/reduce_words/{dataset}/{features}/fold-{fold}/{preset}.tsv"
    conda:
        "../envs/evoweight.yaml"
    threads: cores.claim(1)
    resources:
        mem_mb=8000,
        runtime=60,
    params:
        **stage("reduce_words", ensembles.reduction_settings),
    shell:
        "{params.command} --log {log:q}"


rule train_member:
    input:
        unpack(ensembles.member_inputs),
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
    threads: cores.shared_by(ensembles.members())
    resources:
        mem_mb=8000,
        runtime=600,
    params:
        **stage("train_member", ensembles.member_settings),
    shell:
        "{params.command} --log {log:q}"


rule fuse_members:
    input:
        unpack(ensembles.recipe_inputs),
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
    threads: cores.claim(1)
    resources:
        mem_mb=500,
        runtime=5,
    params:
        **stage("fuse_members", ensembles.recipe_settings),
    shell:
        "{params.command} --log {log:q}"


rule score_fused:
    input:
        unpack(ensembles.fusion_inputs),
    output:
        scores=paths.FUSED_SCORES,
    log:
        "logs/score_fused/{dataset}/{features}/fold-{fold}/{preset}.log",
    benchmark:
        "logs/score_fused/{dataset}/{features}/fold-{fold}/{preset}.tsv"
    conda:
        "../envs/evoweight.yaml"
    threads: cores.shared_by(ensembles.fusions())
    resources:
        mem_mb=8000,
        runtime=60,
    params:
        **stage("score_fused", ensembles.fusion_settings),
    shell:
        "{params.command} --log {log:q}"
