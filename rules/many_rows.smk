# With very many rows, these come before the rule `score`. See docs/performance.md.
rule search_alone:
    """Evolve the formula of `best`, or of its control."""
    input:
        unpack(inputs_of(paths.FORMULA)),
    output:
        formula=update(paths.FORMULA),
    log:
        "logs/search_formula/{dataset}/{features}/fold-{fold}/search/{search}/seed-{seed}.log",
    benchmark:
        "logs/search_formula/{dataset}/{features}/fold-{fold}/search/{search}/seed-{seed}.tsv"
    wildcard_constraints:
        search=rf"[\w-]+\{paths.MANY_ROWS}",
    conda:
        "../envs/evoweight.yaml"
    threads: cores_of(paths.FORMULA)
    resources:
        **resources_of(paths.FORMULA),
    params:
        python=python,
    shell:
        "{params.python} -m evoweight.workflow.stages search_formula"
        " --recipe {input.recipe:q} --threads {resources.used_threads} --log {log:q}"


rule pose_ridge:
    """Set up the regression on all training rows."""
    input:
        unpack(inputs_of(paths.RIDGE_PROBLEM)),
    output:
        problem=update(paths.RIDGE_PROBLEM),
    log:
        "logs/pose_ridge/{dataset}/{features}/fold-{fold}/passes/{fit}/problem.log",
    benchmark:
        "logs/pose_ridge/{dataset}/{features}/fold-{fold}/passes/{fit}/problem.tsv"
    conda:
        "../envs/evoweight.yaml"
    threads: cores_of(paths.RIDGE_PROBLEM)
    resources:
        **resources_of(paths.RIDGE_PROBLEM),
    params:
        python=python,
    shell:
        "{params.python} -m evoweight.workflow.stages pose_ridge"
        " --recipe {input.recipe:q} --threads {resources.used_threads} --log {log:q}"


rule ridge_pass:
    """Make one step's product over some shards."""
    input:
        unpack(inputs_of(paths.RIDGE_PASS)),
    output:
        pull=update(paths.RIDGE_PASS),
    log:
        "logs/ridge_pass/{dataset}/{features}/fold-{fold}/passes/{fit}/{number}-{portion}.log",
    benchmark:
        "logs/ridge_pass/{dataset}/{features}/fold-{fold}/passes/{fit}/{number}-{portion}.tsv"
    wildcard_constraints:
        number=r"\d+",
        portion=r"\d+",
    conda:
        "../envs/evoweight.yaml"
    threads: cores_of(paths.RIDGE_PASS)
    resources:
        **resources_of(paths.RIDGE_PASS),
    params:
        python=python,
    shell:
        "{params.python} -m evoweight.workflow.stages ridge_pass"
        " --recipe {input.recipe:q} --threads {resources.used_threads} --log {log:q}"
