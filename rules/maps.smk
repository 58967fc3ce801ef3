rule score_tiles:
    """Score a shard of a slide's tiles with a saved model."""
    input:
        unpack(inputs_of(paths.TILE_SCORES)),
    output:
        scores=update(paths.TILE_SCORES),
    log:
        "logs/score_tiles/_tiles/{maps}/{image}/{shard}.log",
    benchmark:
        "logs/score_tiles/_tiles/{maps}/{image}/{shard}.tsv"
    conda:
        "../envs/evoweight.yaml"
    threads: cores_of(paths.TILE_SCORES)
    resources:
        **resources_of(paths.TILE_SCORES),
    params:
        python=python,
    shell:
        "{params.python} -m evoweight.workflow.stages score_tiles"
        " --recipe {input.recipe:q} --threads {resources.used_threads} --log {log:q}"


rule draw_map:
    """Write a slide's table of tiles, its picture and its GeoJSON."""
    input:
        unpack(inputs_of(paths.MAP_RECORD)),
    output:
        files=list(map(update, paths.MAP_FILES)),
        provenance=update(paths.MAP_RECORD),
    log:
        "logs/draw_map/{maps}/{image}/provenance.log",
    benchmark:
        "logs/draw_map/{maps}/{image}/provenance.tsv"
    conda:
        "../envs/evoweight.yaml"
    threads: cores_of(paths.MAP_RECORD)
    resources:
        **resources_of(paths.MAP_RECORD),
    params:
        python=python,
    shell:
        "{params.python} -m evoweight.workflow.stages draw_map"
        " --recipe {input.recipe:q} --threads {resources.used_threads} --log {log:q}"
