rule search_formula:
    """Evolve a formula on a fold's training rows."""
    input:
        unpack(field(searches.planned, "inputs")),
    output:
        formula=paths.FORMULA,
    log:
        "logs/search_formula/{dataset}/{features}/fold-{fold}/{search}-{seed}.log",
    benchmark:
        "logs/search_formula/{dataset}/{features}/fold-{fold}/{search}-{seed}.tsv"
    conda:
        "../envs/evoweight.yaml"
    threads: engine.threads
    resources:
        **RESOURCES,
    params:
        key=field(searches.planned, "key"),
        search=field(searches.planned, "settings"),
        weighting=setting("weighting"),
        left_out=field(searches.planned, "left_out"),
        seed=lambda w: int(w.seed),
        cost=field(searches.planned, "cost"),
        python=engine.python,
    shell:
        "{params.python} -m evoweight.workflow.stages search_formula --log {log:q}"


rule score:
    """Fit any method to training rows, and score the test rows."""
    input:
        unpack(field(runs.scoring, "inputs")),
    output:
        scores=paths.SCORES,
    log:
        "logs/score/{dataset}/{features}/{run}.log",
    benchmark:
        "logs/score/{dataset}/{features}/{run}.tsv"
    group:
        short_jobs
    conda:
        "../envs/evoweight.yaml"
    threads: engine.threads
    resources:
        **RESOURCES,
    params:
        key=field(runs.scoring, "key"),
        method=field(runs.scoring, "method"),
        folds=field(runs.scoring, "folds"),
        keeps_classifier=field(runs.scoring, "keeps_classifier"),
        beginnings=field(runs.scoring, "beginnings"),
        channels=field(runs.scoring, "channels_of_beginnings"),
        cost=field(runs.scoring, "cost"),
        python=engine.python,
    shell:
        "{params.python} -m evoweight.workflow.stages score --log {log:q}"


rule save_model:
    """Fit any method, and save it as a model."""
    input:
        unpack(field(runs.saving, "inputs")),
    output:
        model=paths.ANY_MODEL,
    log:
        "logs/save_model/{dataset}/{model}.log",
    benchmark:
        "logs/save_model/{dataset}/{model}.tsv"
    conda:
        "../envs/evoweight.yaml"
    threads: engine.threads
    resources:
        **RESOURCES,
    params:
        method=field(runs.saving, "method"),
        fold=field(study.splits, "model_fold"),
        channels=field(runs.saving, "channels"),
        reading=field(study.dataset, "survey.model_reading"),
        train=study.model_samples,
        cost=field(runs.saving, "cost"),
        python=engine.python,
    shell:
        "{params.python} -m evoweight.workflow.stages save_model --log {log:q}"
