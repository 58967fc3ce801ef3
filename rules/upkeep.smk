rule estimate:
    """Print what the remaining jobs will cost."""
    log:
        "logs/estimate.log",
    localrule: True
    conda:
        "../envs/evoweight.yaml"
    params:
        text=lambda w: overview_of("estimate"),
    shell:
        "echo {params.text:q} | tee {log:q}"


rule progress:
    """Print how far each search is."""
    log:
        "logs/progress.log",
    localrule: True
    conda:
        "../envs/evoweight.yaml"
    params:
        text=lambda w: overview_of("progress"),
    shell:
        "echo {params.text:q} | tee {log:q}"


rule tidy:
    """Delete the bulky intermediates."""
    log:
        "logs/tidy.log",
    localrule: True
    conda:
        "../envs/evoweight.yaml"
    params:
        derived=with_prefix(paths.DERIVED),
        is_busy=lambda w: others_are_running(),
        python=engine.python,
    shell:
        "{params.python} -m evoweight.workflow.stages tidy --log {log:q}"
