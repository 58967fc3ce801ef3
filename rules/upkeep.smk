texts = overview.Overview(
    study,
    lambda: overview.steps(study, ensembles, reporting, costs),
    ledger,
    workflow.resource_settings.cores or 1,
)


rule estimate:
    log:
        "logs/estimate.log",
    localrule: True
    conda:
        "../envs/evoweight.yaml"
    params:
        **stage.showing(texts.estimate),
    shell:
        "{params.command} --log {log:q}"


rule progress:
    log:
        "logs/progress.log",
    localrule: True
    conda:
        "../envs/evoweight.yaml"
    params:
        **stage.showing(texts.progress),
    shell:
        "{params.command} --log {log:q}"


rule tidy:
    log:
        "logs/tidy.log",
    localrule: True
    conda:
        "../envs/evoweight.yaml"
    params:
        **stage("tidy", tidy_settings),
    shell:
        "{params.command} --log {log:q}"
