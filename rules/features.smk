# `update` leaves an old output to its job, which moves it aside if a user has edited it.
rule split:
    """Save the folds."""
    input:
        unpack(inputs_of(paths.SPLITS)),
    output:
        splits=update(paths.SPLITS),
    log:
        "logs/split/{dataset}/splits.log",
    benchmark:
        "logs/split/{dataset}/splits.tsv"
    localrule: True
    conda:
        "../envs/evoweight.yaml"
    threads: cores_of(paths.SPLITS)
    resources:
        **resources_of(paths.SPLITS),
    params:
        python=python,
    shell:
        "{params.python} -m evoweight.workflow.stages split"
        " --recipe {input.recipe:q} --threads {resources.used_threads} --log {log:q}"


rule sample_descriptors:
    """Describe a shard of samples, and keep what the encoder learns from."""
    input:
        unpack(inputs_of(paths.DESCRIPTORS)),
    output:
        descriptors=update(paths.DESCRIPTORS),
    log:
        "logs/sample_descriptors/{dataset}/{features}/descriptors/{shard}.log",
    benchmark:
        "logs/sample_descriptors/{dataset}/{features}/descriptors/{shard}.tsv"
    conda:
        "../envs/evoweight.yaml"
    threads: cores_of(paths.DESCRIPTORS)
    resources:
        **resources_of(paths.DESCRIPTORS),
    params:
        python=python,
    shell:
        "{params.python} -m evoweight.workflow.stages sample_descriptors"
        " --recipe {input.recipe:q} --threads {resources.used_threads} --log {log:q}"


rule learn_vocabulary:
    """Learn the encoder from a fold's training rows."""
    input:
        unpack(inputs_of(paths.VOCABULARY)),
    output:
        vocabulary=update(paths.VOCABULARY),
    log:
        "logs/learn_vocabulary/{dataset}/{features}/fold-{fold}/vocabulary.log",
    benchmark:
        "logs/learn_vocabulary/{dataset}/{features}/fold-{fold}/vocabulary.tsv"
    conda:
        "../envs/evoweight.yaml"
    threads: cores_of(paths.VOCABULARY)
    resources:
        **resources_of(paths.VOCABULARY),
    params:
        python=python,
    shell:
        "{params.python} -m evoweight.workflow.stages learn_vocabulary"
        " --recipe {input.recipe:q} --threads {resources.used_threads} --log {log:q}"


rule count_shard:
    """Encode a shard of samples with every fold's vocabulary."""
    input:
        unpack(inputs_of(paths.SHARD_COUNTS)),
    output:
        counts=update(paths.SHARD_COUNTS),
    log:
        "logs/count_shard/{dataset}/{features}/shard-counts/{shard}.log",
    benchmark:
        "logs/count_shard/{dataset}/{features}/shard-counts/{shard}.tsv"
    conda:
        "../envs/evoweight.yaml"
    threads: cores_of(paths.SHARD_COUNTS)
    resources:
        **resources_of(paths.SHARD_COUNTS),
    params:
        python=python,
    shell:
        "{params.python} -m evoweight.workflow.stages count_shard"
        " --recipe {input.recipe:q} --threads {resources.used_threads} --log {log:q}"


rule gather_features:
    """Write a channel's features: counts, a table, or words reduced for the ensembles."""
    input:
        unpack(inputs_of(paths.FEATURES)),
    output:
        features=update(paths.FEATURES),
    log:
        "logs/gather_features/{dataset}/{channel}.log",
    benchmark:
        "logs/gather_features/{dataset}/{channel}.tsv"
    conda:
        "../envs/evoweight.yaml"
    threads: cores_of(paths.FEATURES)
    resources:
        **resources_of(paths.FEATURES),
    params:
        python=python,
    shell:
        "{params.python} -m evoweight.workflow.stages gather_features"
        " --recipe {input.recipe:q} --threads {resources.used_threads} --log {log:q}"
