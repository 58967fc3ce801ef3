"""Our rules inside another workflow, as docs/cluster.md shows it."""

import yaml
from commands import SNAKEFILE, examples_in, snakemake, typed
from studies import FOLD, TINY, rules_run, write_study

THEIRS = ("--snakefile", "Theirs.smk")


def test_counts_are_made_under_the_prefix_and_stay_current(study):
    (study / "Theirs.smk").write_text(
        f"module ours:\n    snakefile: {str(SNAKEFILE)!r}\n    config: {TINY!r}\n    prefix: 'inner'\n\n"
        "use rule * from ours as words_*\n"
    )
    assert rules_run(study, "words_counts", *THEIRS)["words_gather_features"] == 1
    assert (study / "inner" / FOLD / "counts.h5").exists()
    assert not rules_run(study, "words_counts", *THEIRS)
    assert "search_formula" in snakemake(study, "words_estimate", *THEIRS).stdout


def test_data_that_a_rule_of_theirs_makes_takes_two_steps(tmp_path):
    write_study(tmp_path)
    (example,) = examples_in("docs/cluster.md", "python")
    (tmp_path / "Snakefile").write_text(example.replace("path/to/evoweight/Snakefile", str(SNAKEFILE)))
    (tmp_path / "cut_tiles.sh").write_text("sed 's|.*png|my images/&|' 'my images/sheet.csv' > $1")
    config = {"evoweight": TINY | {"datasets": {"slides": {"path": "slides.csv"}}, "search": {"seeds": 0}}}
    (tmp_path / "study.yaml").write_text(yaml.safe_dump(config))
    typed(examples_in("docs/cluster.md", "sh")[-1:], tmp_path)
    assert "slides" in (tmp_path / "words/reports/report.html").read_text()
    assert (tmp_path / "words/reports/models/slides/phow/robust/best-standard.h5").exists()
