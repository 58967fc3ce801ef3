rule search_formula:
    """Evolve a formula on a fold's training rows, and score it."""
    input:
        unpack(inputs_of(paths.FORMULA)),
    output:
        formula=update(paths.FORMULA),
        scores=update(paths.EVOLVED_SCORES),
    log:
        "logs/search_formula/{dataset}/{features}/fold-{fold}/search/{search}/seed-{seed}.log",
    benchmark:
        "logs/search_formula/{dataset}/{features}/fold-{fold}/search/{search}/seed-{seed}.tsv"
    wildcard_constraints:
        search="robust|quick|paper",
    conda:
        "../envs/evoweight.yaml"
    threads: cores_of(paths.FORMULA)
    resources:
        **resources_of(paths.FORMULA),
    params:
        python=python,
    shell:
        "{params.python} -m evoweight.workflow.stages search_formula score"
        " --recipe {input.recipe:q} --threads {resources.used_threads} --log {log:q}"


rule search_best:
    """The same for `best`, for `rule`, and for the control `random-search`."""
    input:
        unpack(inputs_of(paths.FORMULA)),
    output:
        formula=update(paths.FORMULA),
        scores=update(paths.SEED_SCORES),
    log:
        "logs/search_formula/{dataset}/{features}/fold-{fold}/search/{search}/seed-{seed}.log",
    benchmark:
        "logs/search_formula/{dataset}/{features}/fold-{fold}/search/{search}/seed-{seed}.tsv"
    wildcard_constraints:
        search=r"best|rule|random-search(/\w+)?",
    conda:
        "../envs/evoweight.yaml"
    threads: cores_of(paths.FORMULA)
    resources:
        **resources_of(paths.FORMULA),
    params:
        python=python,
    shell:
        "{params.python} -m evoweight.workflow.stages search_formula score"
        " --recipe {input.recipe:q} --threads {resources.used_threads} --log {log:q}"


rule score:
    """Fit any method to training rows, and score the test rows."""
    input:
        unpack(inputs_of(paths.SCORES)),
    output:
        scores=update(paths.SCORES),
    log:
        "logs/score/{dataset}/{features}/{run}.log",
    benchmark:
        "logs/score/{dataset}/{features}/{run}.tsv"
    conda:
        "../envs/evoweight.yaml"
    threads: cores_of(paths.SCORES)
    resources:
        **resources_of(paths.SCORES),
    params:
        python=python,
    shell:
        "{params.python} -m evoweight.workflow.stages score"
        " --recipe {input.recipe:q} --threads {resources.used_threads} --log {log:q}"


ruleorder: search_formula > search_best > score


# Quick methods, such as all schemes of a fold, share a job. A rule's outputs are fixed, so each batch has one.
for batch, files in schedule().outline.batches.items():

    rule:
        name:
            batch
        input:
            unpack(inputs_of(files[0])),
        output:
            list(map(update, files)),
        log:
            f"logs/score/{batch}.log",
        benchmark:
            f"logs/score/{batch}.tsv"
        conda:
            "../envs/evoweight.yaml"
        threads: cores_of(files[0])
        resources:
            **resources_of(files[0]),
        params:
            python=python,
        shell:
            "{params.python} -m evoweight.workflow.stages search_formula score"
            " --recipe {input.recipe:q} --threads {resources.used_threads} --log {log:q}"


rule save_model:
    """Fit any method, and save it as a model."""
    input:
        unpack(inputs_of(paths.ANY_MODEL)),
    output:
        model=update(paths.ANY_MODEL),
    log:
        "logs/save_model/{dataset}/{model}.log",
    benchmark:
        "logs/save_model/{dataset}/{model}.tsv"
    conda:
        "../envs/evoweight.yaml"
    threads: cores_of(paths.ANY_MODEL)
    resources:
        **resources_of(paths.ANY_MODEL),
    params:
        python=python,
    shell:
        "{params.python} -m evoweight.workflow.stages save_model"
        " --recipe {input.recipe:q} --threads {resources.used_threads} --log {log:q}"
