rule estimate:
    """Print the time, memory and disk that the remaining jobs need."""
    log:
        "logs/.estimate.log",
    localrule: True
    conda:
        "../envs/evoweight.yaml"
    params:
        text=lambda w: overview_of("estimate"),
    shell:
        "echo {params.text:q} | tee {log:q}"


rule progress:
    """Print how far each search is. This may run beside the study."""
    log:
        "logs/.progress.log",
    localrule: True
    conda:
        "../envs/evoweight.yaml"
    params:
        text=lambda w: overview_of("progress"),
    shell:
        "echo {params.text:q} | tee {log:q}"


rule tidy:
    """Delete descriptors, shards, passes and reduced words. They are made again only if a change needs them."""
    log:
        "logs/.tidy.log",
    localrule: True
    conda:
        "../envs/evoweight.yaml"
    params:
        derived=lambda w: schedule().root / paths.DERIVED,
        python=python,
    shell:
        "{params.python} -m evoweight.workflow.tidy {params.derived:q} 2> >(tee {log:q} >&2)"
