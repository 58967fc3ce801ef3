rule search_formula:
    input:
        counts=paths.COUNTS,
    output:
        formula=paths.FORMULA,
    log:
        "logs/search_formula/{dataset}/{features}/fold-{fold}/{preset}-{seed}.log",
    benchmark:
        "logs/search_formula/{dataset}/{features}/fold-{fold}/{preset}-{seed}.tsv"
    conda:
        "../envs/evoweight.yaml"
    threads: cores.shared_by(study.searches(scored=False))
    resources:
        mem_mb=8000,
        runtime=240,
    params:
        **stage("search_formula", study.search_settings),
    shell:
        "{params.command} --log {log:q}"
