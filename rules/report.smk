rule explain:
    """Work out the findings on a saved model, and what the figures of its samples and words show."""
    input:
        unpack(inputs_of(paths.EXPLANATION)),
    output:
        explanation=update(paths.EXPLANATION),
    log:
        "logs/explain/{dataset}/{features}/explanation.log",
    benchmark:
        "logs/explain/{dataset}/{features}/explanation.tsv"
    conda:
        "../envs/evoweight.yaml"
    threads: cores_of(paths.EXPLANATION)
    resources:
        **resources_of(paths.EXPLANATION),
    params:
        python=python,
    shell:
        "{params.python} -m evoweight.workflow.stages explain"
        " --recipe {input.recipe:q} --threads {resources.used_threads} --log {log:q}"


rule answer_unlabelled:
    """Predict the samples that have no label, and choose those that are most worth one."""
    input:
        unpack(inputs_of(paths.UNLABELLED)),
    output:
        answers=update(paths.UNLABELLED),
    log:
        "logs/answer_unlabelled/{dataset}/unlabelled.log",
    benchmark:
        "logs/answer_unlabelled/{dataset}/unlabelled.tsv"
    conda:
        "../envs/evoweight.yaml"
    threads: cores_of(paths.UNLABELLED)
    resources:
        **resources_of(paths.UNLABELLED),
    params:
        python=python,
    shell:
        "{params.python} -m evoweight.workflow.stages answer_unlabelled"
        " --recipe {input.recipe:q} --threads {resources.used_threads} --log {log:q}"


# Stored tables stand in for all that would make them.
if not schedule().outline.from_tables:

    rule tabulate:
        """Gather all results into small tables."""
        input:
            unpack(inputs_of(paths.TABLES_RECORD)),
        output:
            tables=table_outputs(),
            provenance=update(paths.TABLES_RECORD),
        log:
            "logs/tabulate.log",
        benchmark:
            "logs/tabulate.tsv"
        localrule: True
        conda:
            "../envs/evoweight.yaml"
        threads: cores_of(paths.TABLES_RECORD)
        resources:
            **resources_of(paths.TABLES_RECORD),
        params:
            python=python,
        shell:
            "{params.python} -m evoweight.workflow.stages tabulate"
            " --recipe {input.recipe:q} --threads {resources.used_threads} --log {log:q}"


rule figures:
    """Draw the figures, typeset the tables and write the page. Missing scores are computed first."""
    input:
        unpack(inputs_of(paths.PAGE_RECORD)),
    output:
        report=report_outputs(),
        provenance=update(paths.PAGE_RECORD),
    log:
        "logs/figures.log",
    benchmark:
        "logs/figures.tsv"
    localrule: True
    conda:
        "../envs/evoweight.yaml"
    threads: cores_of(paths.PAGE_RECORD)
    resources:
        **resources_of(paths.PAGE_RECORD),
    params:
        python=python,
    shell:
        "{params.python} -m evoweight.workflow.stages figures"
        " --recipe {input.recipe:q} --threads {resources.used_threads} --log {log:q}"
