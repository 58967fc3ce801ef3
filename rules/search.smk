rule search_formula:
    input:
        counts=paths.COUNTS,
        changed=ledger.watch(paths.FORMULA),
    output:
        formula=paths.FORMULA,
    log:
        paths.SEARCH_LOG,
    benchmark:
        "logs/search_formula/{dataset}/{features}/fold-{fold}/{preset}-{seed}.tsv"
    conda:
        "../envs/evoweight.yaml"
    threads: cores.shared_by(study.searches(scored=False), costs.search)
    resources:
        **resources(costs.search),
    params:
        **stage("search_formula", study.search_settings),
    shell:
        "{params.command} --log {log:q}"
