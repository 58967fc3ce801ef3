rule tabulate:
    input:
        baselines=files(paths.SCHEME_SCORES, study.baselines()),
        evolved=files(paths.EVOLVED_SCORES, study.searches()),
        formulas=files(paths.FORMULA, study.searches()),
    output:
        scores="reports/tables/scores.csv",
        predictions="reports/tables/predictions.csv",
        group_scores="reports/tables/group_scores.csv",
        group_predictions="reports/tables/group_predictions.csv",
        formulas="reports/tables/formulas.csv",
        generations="reports/tables/generations.csv",
        fronts="reports/tables/fronts.csv",
        verdicts="reports/tables/verdicts.csv",
        warnings="reports/tables/warnings.csv",
        comparison="reports/tables/comparison.csv",
        evolved="reports/tables/evolved.csv",
        comparison_md="reports/tables/comparison.md",
        evolved_md="reports/tables/evolved.md",
        summary=paths.SUMMARY,
        provenance="reports/tables/provenance.json",
    log:
        "logs/tabulate.log",
    benchmark:
        "logs/tabulate.tsv"
    localrule: True
    conda:
        "../envs/evoweight.yaml"
    threads: cores.claim(1)
    resources:
        mem_mb=2000,
        runtime=10,
    params:
        **stage("tabulate", study.table_settings),
    shell:
        "{params.command} --log {log:q}"


rule draw:
    input:
        scores=rules.tabulate.output.scores,
        formulas=rules.tabulate.output.formulas,
        generations=rules.tabulate.output.generations,
    output:
        gains=expand("reports/figures/gains.{suffix}", suffix=study.config.report.formats),
        terminals=expand("reports/figures/terminals.{suffix}", suffix=study.config.report.formats),
        fitness=expand("reports/figures/fitness.{suffix}", suffix=study.config.report.formats),
    log:
        "logs/draw.log",
    benchmark:
        "logs/draw.tsv"
    localrule: True
    conda:
        "../envs/evoweight.yaml"
    threads: cores.claim(1)
    resources:
        mem_mb=1000,
        runtime=10,
    params:
        **stage("draw", study.figure_settings),
    shell:
        "{params.command} --log {log:q}"


rule contact_sheet:
    output:
        sheet=paths.CONTACT_SHEET,
    log:
        "logs/contact_sheet/{dataset}/{features}.log",
    benchmark:
        "logs/contact_sheet/{dataset}/{features}.tsv"
    priority: 10
    conda:
        "../envs/evoweight.yaml"
    threads: cores.claim(1)
    resources:
        mem_mb=2000,
        runtime=60,
    params:
        **stage("contact_sheet", study.contact_sheet_settings),
    shell:
        "{params.command} --log {log:q}"


# The drawn figures all show evolved formulas, so a study without a search has none.
REPORT = [
    *files(paths.CONTACT_SHEET, list(study.feature_sets("images"))),
    *rules.tabulate.output,
    *(rules.draw.output if study.searches() else []),
]
