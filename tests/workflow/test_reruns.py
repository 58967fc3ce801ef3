"""What each kind of change reruns, in the real workflow."""

import os
import shutil
from collections import Counter

import pytest
from commands import SNAKEFILE, snakemake, table
from PIL import Image
from studies import (
    FEATURES,
    FOLD,
    SCORES,
    SEARCH,
    TINY,
    assert_same_results,
    planned_jobs,
    planned_rules,
    rules_run,
)

from evoweight.support.storage import read_provenance

SUMMARIES = Counter(tabulate=1, figures=1)
SEARCH_ON = Counter(search_formula=1, save_model=1, explain=1) + SUMMARIES
COUNTS_ON = Counter(gather_features=1, score_baselines=1, save_model=1) + SEARCH_ON
VOCABULARY_ON = Counter(learn_vocabulary=1, count_shard=1) + COUNTS_ON
LONGER = TINY | {"search": TINY["search"] | {"quick": SEARCH | {"evaluations": 70}}}


def test_nothing_a_touch_or_other_cores_and_memory(study):
    for file in (*study.glob("my images/*/*"), study / "my images/sheet.csv", study / FOLD / "vocabulary.h5"):
        file.touch()
    assert not rules_run(study, "--cores", "32", "--set-resources", "search_formula:mem_mb=1")


def test_a_figure_setting(study):
    assert rules_run(study, config=TINY | {"report": {"formats": ["svg"]}}) == {"figures": 1}


def test_a_further_seed_and_scheme(study):
    more = TINY | {"search": TINY["search"] | {"seeds": 2}, "formulas": {"mine": "sqrt(TF)"}}
    assert planned_jobs(study, more) == SEARCH_ON + Counter(score_baselines=1, save_model=1)


def test_a_job_of_several_steps_does_only_those_that_are_stale(study):
    def ids():
        return [read_provenance(study / FOLD / file)["id"] for file in ("search/quick/seed-0.json", *scores)]

    scores = ["scores/log-tf.h5", "scores/evolved/quick/seed-0.h5"]
    formula, scheme, evolved = ids()
    (study / FOLD / scores[1]).unlink()
    rules_run(study, "baselines", "evolve", config=TINY | {"formulas": {"mine": "sqrt(TF)"}})
    assert ids()[:2] == [formula, scheme] and ids()[2] != evolved
    assert (study / FOLD / "scores/mine.h5").exists()


def test_a_further_data_set(study):
    more = TINY | {"datasets": TINY["datasets"] | {"other": {"path": "my images/sheet.csv"}}}
    ran = rules_run(study, SCORES, config=more)
    assert (ran["search_formula"], ran["score_baselines"], ran["score"]) == (1, 1, 2), "two transfers"
    # The twin evolves the same formula, so a transfer must give each set's own score.
    own = table(study, "scores").query("method == 'evolved'").macro_f1
    assert list(table(study, "transfers").macro_f1) == list(own)


def test_a_search_setting(study):
    assert planned_rules(study, LONGER) == {*SEARCH_ON, "all"}
    assert not rules_run(study, config=TINY), "a dry run must leave nothing stale"


def test_the_size_of_the_vocabulary(study):
    assert planned_jobs(study, TINY | {"features": {"phow": FEATURES | {"words": 10}}}) == VOCABULARY_ON


def test_a_corrected_label(study):
    sheet = study / "my images/sheet.csv"
    sheet.write_text(sheet.read_text().replace("brick/00.png,brick", "brick/00.png,grass"))
    assert rules_run(study) == COUNTS_ON + Counter(split=1)


def test_an_image_deep_in_the_folders_reruns_its_shard_alone(tmp_path):
    def draw(path, number):
        path.parent.mkdir(parents=True, exist_ok=True)
        Image.new("RGB", (8, 8), (number % 256, number // 256, 0)).save(path)

    for number in range(600):
        draw(tmp_path / f"images/{number % 2}/a/b/{number}.png", number)
    shards = [f"data/derived/many/dct/descriptors/{shard}.h5" for shard in (0, 1)]
    config = {"datasets": {"many": {"path": "images", "features": ["dct"]}}}
    assert rules_run(tmp_path, *shards, config=config) == {"sample_descriptors": 2}
    image = tmp_path / "images/0/a/b/new.png"
    for number in (998, 999, None):  # Added, changed and removed.
        if number:
            draw(image, number)
            os.utime(image, (1, 1))
        else:
            image.unlink()
        assert rules_run(tmp_path, *shards) == {"sample_descriptors": 1}


def test_a_changed_image_reruns_all_that_follows(study):
    shutil.copy2(study / "my images/grass/01.png", study / "my images/grass/02.png")
    assert planned_rules(study) >= {"sample_descriptors", *VOCABULARY_ON}


@pytest.mark.parametrize(
    ("module", "addition", "expected"),
    [
        ("search/variation", "# A comment.", set()),
        ("search/variation", "CHANGED = 1", {*SEARCH_ON, "all"}),
        ("report/figures/gains", "CHANGED = 1", {"figures", "all"}),
        ("descriptors/skeleton", "CHANGED = 1", set()),
        ("descriptors/phow", "CHANGED = 1", {"sample_descriptors", *VOCABULARY_ON, "all"}),
    ],
)
def test_a_change_of_code(study, tmp_path, monkeypatch, module, addition, expected):
    source = shutil.copytree(SNAKEFILE.parent / "src", tmp_path / "src")
    with (source / f"evoweight/{module}.py").open("a") as file:
        file.write(f"{addition}\n")
    monkeypatch.setenv("PYTHONPATH", str(source))
    assert planned_rules(study) == expected


@pytest.mark.parametrize(
    ("default", "other", "first"),
    [
        ("= 0.005", "= 0.006", "sample_descriptors"),
        ('"grids"', '"seed": 7, "grids"', "learn_vocabulary"),
    ],
)
def test_a_changed_default(study, tmp_path, monkeypatch, default, other, first):
    source = shutil.copytree(SNAKEFILE.parent / "src", tmp_path / "src")
    file = source / "evoweight/descriptors/phow.py"
    assert default in file.read_text()
    file.write_text(file.read_text().replace(default, other))
    monkeypatch.setenv("PYTHONPATH", str(source))
    assert planned_rules(study) >= {first, *VOCABULARY_ON}


def test_copied_without_snakemakes_records(study):
    shutil.rmtree(study / ".snakemake")
    assert not rules_run(study)
    assert rules_run(study, config=LONGER) == SEARCH_ON
    stored = read_provenance(study / FOLD / "search/quick/seed-0.json")
    assert (stored["settings"]["search"]["evaluations"], stored["settings"]["seed"]) == (70, 0)
    assert stored["inputs"] == {
        file: read_provenance(study / file)["id"]
        for file in (f"{FOLD}/counts.h5", "data/derived/tiny/splits.json")
    }
    assert {"python", "numpy", "evoweight"} <= set(stored["versions"])
    shutil.rmtree(study / ".snakemake")
    assert planned_rules(study, TINY) == {*SEARCH_ON, "all"}


def test_a_damaged_result_is_made_again(study):
    scores = study / FOLD / "scores/log-tf.h5"
    scores.write_bytes(scores.read_bytes()[:1000])
    assert planned_rules(study) == {"score_baselines", "save_model", *SUMMARIES, "all"}


def test_tidy_frees_intermediates_and_hides_no_change(finished, study):
    assert "Freed" in snakemake(study, "tidy").stdout
    assert not [*study.rglob("descriptors/*.h5"), *study.rglob("shard-counts/*.h5")]
    assert not rules_run(study)
    assert_same_results(finished, study)
    assert planned_rules(study, LONGER) == {*SEARCH_ON, "all"}
    other_step = TINY | {"features": {"phow": FEATURES | {"step": 4}}}
    assert planned_rules(study, other_step) >= {"sample_descriptors", *VOCABULARY_ON}


def test_the_estimate_counts_what_is_left_to_do(study):
    shown = snakemake(
        study, "estimate", "progress", config=TINY | {"search": TINY["search"] | {"seeds": 3}}
    ).stdout
    rows = [line.split() for line in shown.splitlines()]
    assert ["search_formula", "2"] in [row[:2] for row in rows]
    assert "learn_vocabulary" not in shown
    assert [row[-1] for row in rows if row[:2] == ["tiny", "phow"]] == ["done", "waiting", "waiting"]
