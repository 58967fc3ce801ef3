RECORDS = (
    "scores predictions group_scores group_predictions formulas generations fronts verdicts warnings".split()
)
SUMMARIES = "comparison evolved ensemble_auc ensemble_wilcoxon ensemble_holm".split()
FIGURES = launch.figure_names(bool(study.searches()), bool(ensembles.methods()))


rule tabulate:
    input:
        baselines=files(paths.SCHEME_SCORES, study.baselines()),
        references=files(paths.REFERENCE_SCORES, study.references()),
        searches=files(paths.EVOLVED_SCORES, study.searches()),
        ensembles=files(paths.ENSEMBLE_SCORES, ensembles.methods()),
        fusions=files(paths.FUSED_SCORES, ensembles.fusions()),
        formulas=files(paths.FORMULA, study.searches()),
        changed=ledger.watch(paths.TABLES_RECORD),
    output:
        **{name: f"{paths.TABLES}/{name}.csv" for name in RECORDS + SUMMARIES},
        **{f"{name}_md": f"{paths.TABLES}/{name}.md" for name in SUMMARIES},
        summary=paths.SUMMARY,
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
        **stage("tabulate", ensembles.table_settings),
    shell:
        "{params.command} --log {log:q}"


rule draw:
    input:
        scores=rules.tabulate.output.scores,
        formulas=rules.tabulate.output.formulas,
        generations=rules.tabulate.output.generations,
        tables=rules.tabulate.output.provenance,
        changed=ledger.watch(paths.FIGURES_RECORD),
    output:
        **{
            name: [f"{paths.FIGURES}/{name}.{suffix}" for suffix in study.config.report.formats]
            for name in FIGURES
        },
        provenance=paths.FIGURES_RECORD,
    log:
        "logs/draw.log",
    benchmark:
        "logs/draw.tsv"
    localrule: True
    conda:
        "../envs/evoweight.yaml"
    threads: cores.one
    resources:
        **resources(costs.small),
    params:
        **stage("draw", study.figure_settings),
    shell:
        "{params.command} --log {log:q}"


rule contact_sheet:
    input:
        changed=ledger.watch(paths.CONTACT_RECORD),
    output:
        sheet=paths.CONTACT_SHEET,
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
        **stage("contact_sheet", study.contact_sheet_settings),
    shell:
        "{params.command} --log {log:q}"


REPORT = [
    *files(paths.CONTACT_SHEET, study.pictured()),
    *rules.tabulate.output,
    *rules.draw.output,
]
