rule explain:
    """Work out what the figures of samples, words, errors, heat maps and weights show."""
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


# Stored tables stand in for all that would make them.
if not schedule().outline.from_tables:

    rule tabulate:
        """Gather all results into small tables."""
        input:
            unpack(inputs_of(paths.TABLES_RECORD)),
        output:
            tables=list(map(update, report_files.tables(schedule().outline.datasets).values())),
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
