rule save_model:
    input:
        unpack(study.model_inputs),
    output:
        model=paths.MODEL,
    log:
        "logs/save_model/{dataset}/{features}/{preset}/{method}.log",
    benchmark:
        "logs/save_model/{dataset}/{features}/{preset}/{method}.tsv"
    conda:
        "../envs/evoweight.yaml"
    threads: cores.claim(1)
    resources:
        mem_mb=8000,
        runtime=60,
    params:
        **stage("save_model", study.model_settings),
    shell:
        "{params.command} --log {log:q}"
