rule explain:
    """Work out what the figures of samples, words, errors, heat maps and weights show."""
    input:
        unpack(reporting.explanation_inputs),
    output:
        explanation=paths.EXPLANATION,
    log:
        "logs/explain/{dataset}/{features}.log",
    benchmark:
        "logs/explain/{dataset}/{features}.tsv"
    conda:
        "../envs/evoweight.yaml"
    threads: engine.threads
    resources:
        **RESOURCES,
    params:
        key=field(study.set_of, "names"),
        fold=reporting.model_fold,
        svm=reporting.scored_svm,
        descriptor=reporting.pixel_descriptor,
        images=reporting.images,
        channels=reporting.explained_channels,
        cost=reporting.explanation_cost,
        python=engine.python,
    shell:
        "{params.python} -m evoweight.workflow.stages explain --log {log:q}"


# Stored tables stand in for all that would make them.
if not config.get("tables"):

    rule tabulate:
        """Gather all results into small tables."""
        input:
            unpack(reporting.results),
        output:
            **{name: f"{paths.TABLES}/{name}.csv" for name in (*contents.STORED, *contents.OF_SAMPLES)},
            **reporting.class_score_files(),
            provenance=f"{paths.TABLES}/provenance.json",
        log:
            "logs/tabulate.log",
        benchmark:
            "logs/tabulate.tsv"
        localrule: True
        conda:
            "../envs/evoweight.yaml"
        threads: engine.threads
        resources:
            **RESOURCES,
        params:
            facts=reporting.facts,
            contexts=reporting.contexts,
            hide_samples=setting("report.hide_samples"),
            cost=reporting.tables_cost,
            python=engine.python,
        shell:
            "{params.python} -m evoweight.workflow.stages tabulate --log {log:q}"


rule figures:
    """Draw the figures, typeset the tables and write the page. Missing scores are computed first."""
    input:
        unpack(reporting.figure_inputs),
    output:
        **figure_files(),
        **table_files(),
        texts=[f"{paths.TABLES}/{name}" for name in contents.TEXTS],
        page=captioned([paths.PAGE], "page"),
        summary=paths.SUMMARY,
        provenance=paths.PAGE_RECORD,
    log:
        "logs/figures.log",
    benchmark:
        "logs/figures.tsv"
    localrule: True
    conda:
        "../envs/evoweight.yaml"
    threads: engine.threads
    resources:
        **RESOURCES,
    params:
        figures=reporting.figures,
        style=setting("report"),
        from_tables=bool(config.get("tables")),
        texts=reporting.texts,
        cost=Cost(8, 200, 150, 20),
        python=engine.python,
    shell:
        "{params.python} -m evoweight.workflow.stages figures --log {log:q}"
