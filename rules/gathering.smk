rule explain:
    input:
        unpack(reporting.explanation_inputs),
        changed=ledger.watch(paths.EXPLANATION),
    output:
        explanation=paths.EXPLANATION,
    log:
        "logs/explain/{dataset}/{features}.log",
    benchmark:
        "logs/explain/{dataset}/{features}.tsv"
    conda:
        "../envs/evoweight.yaml"
    threads: cores.one
    resources:
        **resources(costs.explanation),
    params:
        **stage("explain", reporting.explanation_settings),
    shell:
        "{params.command} --log {log:q}"


rule transfer:
    input:
        unpack(reporting.transfer_inputs),
        changed=ledger.watch(paths.TRANSFER),
    output:
        transfer=paths.TRANSFER,
    log:
        "logs/transfer/{dataset}/{features}/{source}/{source_features}/{preset}.log",
    benchmark:
        "logs/transfer/{dataset}/{features}/{source}/{source_features}/{preset}.tsv"
    conda:
        "../envs/evoweight.yaml"
    threads: cores.shared_by(reporting.transfers(), costs.transfer)
    resources:
        **resources(costs.transfer),
    params:
        **stage("transfer", reporting.transfer_settings),
    shell:
        "{params.command} --log {log:q}"


rule tabulate:
    input:
        baselines=files(paths.SCHEME_SCORES, study.baselines()),
        references=files(paths.REFERENCE_SCORES, study.references()),
        searches=files(paths.EVOLVED_SCORES, study.searches()),
        ensembles=files(paths.ENSEMBLE_SCORES, ensembles.methods()),
        fusions=files(paths.FUSED_SCORES, ensembles.fusions()),
        formulas=files(paths.FORMULA, study.searches()),
        explanations=files(paths.EXPLANATION, reporting.explanations()),
        transfers=files(paths.TRANSFER, reporting.transfers()),
        changed=ledger.watch(paths.TABLES_RECORD),
    output:
        **{name: f"{paths.TABLES}/{name}.csv" for name in (*contents.STORED, *contents.OF_SAMPLES)},
        provenance=paths.TABLES_RECORD,
    log:
        "logs/tabulate.log",
    benchmark:
        "logs/tabulate.tsv"
    localrule: True
    conda:
        "../envs/evoweight.yaml"
    threads: cores.one
    resources:
        **resources(costs.report),
    params:
        **stage("tabulate", reporting.table_settings),
    shell:
        "{params.command} --log {log:q}"


rule contact_sheet:
    input:
        changed=ledger.watch(paths.CONTACT_RECORD),
    output:
        sheet=captioned(reporting.in_each_format(paths.CONTACT_SHEET), "samples", "{dataset}", "{features}"),
        provenance=paths.CONTACT_RECORD,
    log:
        "logs/contact_sheet/{dataset}/{features}.log",
    benchmark:
        "logs/contact_sheet/{dataset}/{features}.tsv"
    priority: 10
    localrule: True
    conda:
        "../envs/evoweight.yaml"
    threads: cores.one
    resources:
        **resources(costs.contact_sheet),
    params:
        **stage("contact_sheet", reporting.contact_sheet_settings),
    shell:
        "{params.command} --log {log:q}"
