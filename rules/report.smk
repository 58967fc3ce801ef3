rule draw:
    input:
        **reporting.patch_inputs(),
        tables=reporting.tables,
        changed=ledger.watch(paths.FIGURES_RECORD),
    output:
        **{name: figure_files(subject) for name, subject in reporting.numbered(but="samples").items()},
        provenance=paths.FIGURES_RECORD,
    log:
        "logs/draw.log",
    benchmark:
        "logs/draw.tsv"
    localrule: True
    conda:
        "../envs/evoweight.yaml"
    threads: cores.shared_by([{}], costs.small)
    resources:
        **resources(costs.report),
    params:
        **stage("draw", reporting.figure_settings),
    shell:
        "{params.command} --log {log:q}"


rule publish:
    input:
        **{name: reporting.files_of(subject)[0] for name, subject in reporting.numbered().items()},
        tables=reporting.tables,
        changed=ledger.watch(paths.PAGE_RECORD),
    output:
        **{name: table_files(name) for name in contents.TYPESET},
        methods=[f"{paths.TABLES}/methods.md", f"{paths.TABLES}/methods.tex"],
        document=f"{paths.TABLES}/all.tex",
        page=captioned([paths.PAGE], "page"),
        summary=paths.SUMMARY,
        provenance=paths.PAGE_RECORD,
    log:
        "logs/publish.log",
    benchmark:
        "logs/publish.tsv"
    localrule: True
    conda:
        "../envs/evoweight.yaml"
    threads: cores.one
    resources:
        **resources(costs.report),
    params:
        **stage("publish", reporting.page_settings),
    shell:
        "{params.command} --log {log:q}"


REPORT = [
    *([] if study.config.tables else rules.tabulate.output),
    *(file for subject in reporting.figures for file in reporting.files_of(subject)),
    *rules.publish.output,
    rules.draw.output.provenance,
]
