rule split:
    """Save the folds."""
    output:
        splits=paths.SPLITS,
    log:
        "logs/split/{dataset}.log",
    benchmark:
        "logs/split/{dataset}.tsv"
    localrule: True
    conda:
        "../envs/evoweight.yaml"
    threads: engine.threads
    resources:
        **RESOURCES,
    params:
        splits=study.splits,
        warnings=field(study.dataset, "survey.warnings"),
        cost=Cost(is_serial=True),
        python=engine.python,
    shell:
        "{params.python} -m evoweight.workflow.stages split --log {log:q}"


rule sample_descriptors:
    """Describe a shard of samples, and keep what the encoder learns from."""
    output:
        descriptors=paths.DESCRIPTORS,
    log:
        "logs/sample_descriptors/{dataset}/{features}/{shard}.log",
    benchmark:
        "logs/sample_descriptors/{dataset}/{features}/{shard}.tsv"
    conda:
        "../envs/evoweight.yaml"
    threads: engine.threads
    resources:
        **RESOURCES,
    params:
        descriptors=study.samplers,
        draws=study.draws,
        samples=study.shard_to_sample,
        cost=study.describing_cost,
        python=engine.python,
    shell:
        "{params.python} -m evoweight.workflow.stages sample_descriptors --log {log:q}"


rule learn_vocabulary:
    """Learn the encoder from a fold's training rows."""
    input:
        unpack(study.all_descriptors),
    output:
        vocabulary=paths.VOCABULARY,
    log:
        "logs/learn_vocabulary/{dataset}/{features}/fold-{fold}.log",
    benchmark:
        "logs/learn_vocabulary/{dataset}/{features}/fold-{fold}.tsv"
    conda:
        "../envs/evoweight.yaml"
    threads: engine.threads
    resources:
        **RESOURCES,
    params:
        encoders=study.encoders,
        train=study.training_samples,
        cost=study.vocabulary_cost,
        python=engine.python,
    shell:
        "{params.python} -m evoweight.workflow.stages learn_vocabulary --log {log:q}"


rule count_shard:
    """Encode a shard of samples with every fold's vocabulary."""
    input:
        unpack(study.counting_inputs),
    output:
        counts=paths.SHARD_COUNTS,
    log:
        "logs/count_shard/{dataset}/{features}/{shard}.log",
    benchmark:
        "logs/count_shard/{dataset}/{features}/{shard}.tsv"
    conda:
        "../envs/evoweight.yaml"
    threads: engine.threads
    resources:
        **RESOURCES,
    params:
        channels=study.word_channels,
        samples=study.shard,
        cost=study.counting_cost,
        python=engine.python,
    shell:
        "{params.python} -m evoweight.workflow.stages count_shard --log {log:q}"


rule gather_features:
    """Write a channel's features: counts, a table, or words reduced for the ensembles."""
    input:
        unpack(field(study.gathering, "inputs")),
    output:
        features=paths.FEATURES,
    log:
        "logs/gather_features/{dataset}/{channel}.log",
    benchmark:
        "logs/gather_features/{dataset}/{channel}.tsv"
    conda:
        "../envs/evoweight.yaml"
    threads: engine.threads
    resources:
        **RESOURCES,
    params:
        fold=field(study.gathering, "fold"),
        source=field(study.gathering, "source"),
        cost=field(study.gathering, "cost"),
        python=engine.python,
    shell:
        "{params.python} -m evoweight.workflow.stages gather_features --log {log:q}"
