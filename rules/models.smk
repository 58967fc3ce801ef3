rule save_model:
    input:
        unpack(study.model_inputs),
        changed=ledger.watch(paths.MODEL),
    output:
        model=paths.MODEL,
    log:
        "logs/save_model/{dataset}/{features}/{preset}/{method}.log",
    benchmark:
        "logs/save_model/{dataset}/{features}/{preset}/{method}.tsv"
    wildcard_constraints:
        method=paths.one_of(["best-standard", "evolved", *study.config.methods]),
    conda:
        "../envs/evoweight.yaml"
    threads: cores.one
    resources:
        **resources(costs.model),
    params:
        **stage("save_model", study.model_settings),
    shell:
        "{params.command} --log {log:q}"


rule save_ensemble:
    input:
        unpack(ensembles.ensemble_model_inputs),
        changed=ledger.watch(paths.MODEL),
    output:
        model=paths.MODEL,
    log:
        "logs/save_ensemble/{dataset}/{features}/{preset}/{method}.log",
    benchmark:
        "logs/save_ensemble/{dataset}/{features}/{preset}/{method}.tsv"
    wildcard_constraints:
        method=paths.one_of([*MEMBERS, *ensembles.recipes]),
    conda:
        "../envs/evoweight.yaml"
    threads: cores.one
    resources:
        **resources(costs.ensemble_model),
    params:
        **stage("save_ensemble", ensembles.ensemble_model_settings),
    shell:
        "{params.command} --log {log:q}"


rule save_fused:
    input:
        unpack(ensembles.fused_model_inputs),
        changed=ledger.watch(paths.MODEL),
    output:
        model=paths.MODEL,
    log:
        "logs/save_fused/{dataset}/{features}/{preset}/{method}.log",
    benchmark:
        "logs/save_fused/{dataset}/{features}/{preset}/{method}.tsv"
    wildcard_constraints:
        method="fused",
    conda:
        "../envs/evoweight.yaml"
    threads: cores.one
    resources:
        **resources(costs.fusion),
    params:
        **stage("save_fused", ensembles.fused_model_settings),
    shell:
        "{params.command} --log {log:q}"
