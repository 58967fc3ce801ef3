"""Nothing that a user wrote or edited is replaced or deleted."""

import errno
import os
import shutil
import socket
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
import yaml
from commands import SNAKEFILE, evoweight, run, snakemake
from PIL import Image
from studies import FOLD, TINY, write_study

from evoweight.cli import main
from evoweight.data.demo import BUILTIN, builtin_sheet
from evoweight.data.public import public_path
from evoweight.support.errors import InputError
from evoweight.support.formats import REPORT
from evoweight.support.storage import write_text
from evoweight.workflow import ownership, paths
from evoweight.workflow.other_data import keep_results_of_other_samples
from evoweight.workflow.results_folder import ResultsFolder
from evoweight.workflow.tidy import tidy

MODEL = "reports/models/tiny/phow/quick/evolved.h5"
METHODS, ROC, SAMPLES = (
    "reports/tables/methods.md",
    "reports/figures/roc/a.svg",
    "reports/figures/samples/a.svg",
)


def put(folder, *names, text="mine"):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def contents(folder):
    return {str(file.relative_to(folder)): file.read_bytes() for file in folder.rglob("*") if file.is_file()}


def set_aside(folder):
    """The paths that the moved files had, oldest first, with their contents."""
    return [item for run in sorted(folder.glob("set-aside/*")) for item in sorted(contents(run).items())]


def report(folder, *names, is_killed=False, **pixels):
    """Write these files as the report's stages do."""
    files, record = [folder / name for name in names], folder / paths.PAGE_RECORD
    with ResultsFolder(folder).replacing(record, files, **pixels):
        for file in files:
            write_text(file, os.urandom(8).hex())
        if is_killed:
            raise KeyboardInterrupt
        ownership.write_record(record, files, {}, {})


def test_each_edit_is_kept_and_nothing_else(tmp_path, capsys):
    report(tmp_path, METHODS, ROC)
    report(tmp_path, METHODS, ROC)
    assert capsys.readouterr().err == ""
    for text in ("first", "second"):
        put(tmp_path, METHODS, text=text)
        report(tmp_path, METHODS, ROC)
    assert set_aside(tmp_path) == [(METHODS, b"first"), (METHODS, b"second")]
    assert str(tmp_path / "set-aside") in capsys.readouterr().err


def test_what_a_killed_job_wrote_is_still_known(tmp_path):
    with pytest.raises(KeyboardInterrupt):
        report(tmp_path, METHODS, ROC, is_killed=True)
    put(tmp_path, ROC, f"reports/tables/.{'0' * 32}.methods.md")
    report(tmp_path, METHODS, ROC)
    assert set_aside(tmp_path) == [(ROC, b"mine")]
    assert not [*tmp_path.rglob(".*")]


def test_only_our_outdated_figures_are_deleted(tmp_path):
    report(tmp_path, METHODS, ROC, SAMPLES)
    put(tmp_path, ROC, thesis := "reports/figures/samples/thesis.pdf")
    report(tmp_path, METHODS)
    assert set(contents(tmp_path / "reports/figures")) == {thesis.removeprefix("reports/figures/")}
    assert set_aside(tmp_path) == [(ROC, b"mine")]


def test_a_redrawing_keeps_the_pixel_figures_until_they_are_to_be_hidden(tmp_path):
    report(tmp_path, METHODS, SAMPLES)
    for hide in (False, False, True):
        report(tmp_path, METHODS, keeps_pixels=True, hides_pixels=hide)
        assert (tmp_path / SAMPLES).exists() != hide
    assert not set_aside(tmp_path)


def test_hiding_samples_moves_pixel_figures_that_no_record_lists(tmp_path):
    put(tmp_path, unlisted := "reports/figures/samples/a/phow.png", thesis := "reports/figures/samples/1.pdf")
    report(tmp_path, METHODS, hides_pixels=True)
    assert set_aside(tmp_path) == [(unlisted, b"mine")] and (tmp_path / thesis).exists()


def test_a_result_whose_checksum_was_deleted_counts_as_edited(tmp_path):
    REPORT.write_json(file := tmp_path / "a.json", {}, {})
    assert ownership.is_own_result(file)
    file.write_text("\n".join(line for line in file.read_text().splitlines() if "checksum" not in line))
    assert not ownership.is_own_result(file)


def test_a_report_without_digests_is_kept_whole(tmp_path):
    put(tmp_path, METHODS, SAMPLES)
    for record, name in ((paths.PAGE_RECORD, METHODS), ("reports/figures/samples/a/b.json", SAMPLES)):
        REPORT.write_json(tmp_path / record, {"outputs": [name, record]}, {})
    assert ResultsFolder(tmp_path).holds_results()
    report(tmp_path, METHODS)
    assert set_aside(tmp_path) == [(SAMPLES, b"mine"), (METHODS, b"mine")]


@pytest.mark.parametrize(
    ("now", "is_kept"), [(range(10), False), (range(90), False), (range(9), True), (range(1, 19), True)]
)
def test_results_of_other_data_are_kept(tmp_path, now, is_kept):
    keep_results_of_other_samples(tmp_path, "a", range(10))
    report(tmp_path, table := "reports/tables/class_scores/a.csv")
    put(tmp_path, model := "reports/models/a/best.h5", "reports/models/a/mine.h5", "reports/models/b/best.h5")
    keep_results_of_other_samples(tmp_path, "a", now)
    assert [name for name, _ in set_aside(tmp_path)] == [model, paths.PAGE_RECORD, table] * is_kept


def test_jobs_side_by_side_keep_their_shared_report_whole(tmp_path):
    names = [f"set-{number}" for number in range(8)]
    tables = [paths.CLASS_SCORES.format(dataset=name) for name in names]
    report(tmp_path, *tables, *(f"reports/figures/{number}.svg" for number in range(100)))
    before = contents(tmp_path)
    with ThreadPoolExecutor(len(names)) as jobs:
        list(jobs.map(lambda name: keep_results_of_other_samples(tmp_path, name, range(10)), names))
    assert [contents(folder) for folder in tmp_path.glob("set-aside/*")] == [before]


def test_other_labels_under_the_same_name_do_not_replace_the_model(finished, study):
    sheet = study / "my images/sheet.csv"
    sheet.write_text(sheet.read_text().replace(",brick,", ",stone,"))
    result = snakemake(study, "data/derived/tiny/splits.json")
    assert (result.returncode, str(study / "set-aside") in result.stdout) == (0, True), result.stdout
    kept = dict(set_aside(study))
    assert all(kept[name] == (finished / name).read_bytes() for name in (MODEL, paths.PAGE))


def test_a_folder_of_the_users_is_refused_untouched(tmp_path, capsys, monkeypatch):
    write_study(tmp_path)
    put(tmp_path, paths.PAGE, "reports/tables/scores.csv", "reports/tables/mine.csv")
    before = contents(tmp_path)
    monkeypatch.chdir(tmp_path)
    assert main(["fit", "my images", "--out", "."]) == 2
    assert "replace: reports/report.html, reports/tables/scores.csv. Move them" in capsys.readouterr().err
    assert contents(tmp_path) == before
    result = snakemake(tmp_path, config=TINY)
    assert (result.returncode, "reports/tables/scores.csv" in result.stdout[-300:]) == (2, True)
    assert before.items() <= contents(tmp_path).items()

    put(tmp_path, "out/config.yaml", text="samples: 3  # Of another program.")
    assert main(["fit", "my images", "--out", "out"]) == 2
    assert contents(tmp_path / "out") == {"config.yaml": b"samples: 3  # Of another program."}


def test_a_module_keeps_edits_also_those_made_during_the_run(study):
    (study / "inner").mkdir()
    for name in ("data", "reports", "logs"):
        (study / name).rename(study / "inner" / name)
    splits = "data/derived/tiny/splits.json"
    (study / "Theirs.smk").write_text(
        f"module ours:\n    snakefile: {str(SNAKEFILE)!r}\n    config: {TINY!r}\n    prefix: 'inner'\n\n"
        f"use rule * from ours as words_*\n\nonstart:\n    Path('inner/{splits}').write_text('mine')\n"
    )
    result = snakemake(study, f"inner/{splits}", "--snakefile", "Theirs.smk", "--force")
    assert result.returncode == 0, result.stdout
    assert set_aside(study / "inner") == [(splits, b"mine")]


def test_an_edited_log_is_kept(study):
    with (study / (log := "logs/split/tiny/splits.log")).open("a") as file:
        file.write("my note")
    assert snakemake(study, "data/derived/tiny/splits.json", "--force").returncode == 0
    ((name, content),) = set_aside(study)
    assert (name, content[-7:]) == (log, b"my note")


def test_the_config_changes_only_when_a_run_starts(tmp_path):
    write_study(tmp_path)
    text = f"# Mine.\n{yaml.safe_dump(TINY | {'datasets': {'sheet': {'path': 'x'}}})}"
    put(tmp_path, "out/config.yaml", text=text)
    config, splits = tmp_path / "out/config.yaml", "data/derived/sheet/splits.json"
    command = ("run", "my images/sheet.csv", "--out=out", "--set=split.seed=7", "--cores=1", "--", splits)
    assert evoweight(tmp_path, *command, "--dry-run").returncode == 0
    live = tmp_path / "out" / paths.RUNS / f"{os.getpid()}@{socket.gethostname()}"
    live.mkdir()
    put(tmp_path, "out/.snakemake/locks/0.output.lock", text=f"{splits}\n")
    assert "LockException" in evoweight(tmp_path, *command).stdout
    assert config.read_text() == text
    shutil.rmtree(tmp_path / "out/.snakemake")
    assert evoweight(tmp_path, *command).returncode == 0
    assert config.read_text().startswith("# Mine.\n") and "seed: 7" in config.read_text()


def test_evaluate_and_heat_maps_keep_the_users_files(finished, tmp_path):
    images, out, model = finished / "my images", tmp_path / "out", str(finished / MODEL)
    command = ["evaluate", model, str(images), f"--out={out}", "--set=report={formats: [svg]}"]
    put(out, *(theirs := ("reports/figures/thesis/1.pdf", "reports/tables/class_scores/mine.csv")))
    assert main(command) == 0
    put(out, METHODS)
    assert main([*command, "--set=report.hide_samples=true"]) == 0
    assert set_aside(out) == [(METHODS, b"mine")]
    assert all((out / name).read_text() == "mine" for name in theirs)
    assert not (out / "reports/figures/heat_maps").exists()

    command = ["predict", model, str(images / "brick/00.png"), f"--heat-maps={tmp_path}/maps"]
    assert main(command) == 0
    picture = tmp_path / "maps/00.png.heat.png"
    Image.open(picture).rotate(180).save(picture)
    edited = picture.read_bytes()
    assert main(command) == main(command) == 0
    assert set_aside(tmp_path / "maps") == [(picture.name, edited)]


def test_tidy_deletes_only_our_intermediates(study):
    folder = study / Path(FOLD).parent / "descriptors"
    shutil.copy(folder / "0.h5", folder / "backup.h5")
    shutil.copy(folder / "0.h5", folder / "0-1.h5")
    put(folder, "1.h5")
    tidy(study / paths.DERIVED)
    assert sorted(file.name for file in folder.glob("*.h5")) == ["1.h5", "backup.h5"]


def test_the_demo_keeps_an_image_of_the_users(tmp_path, monkeypatch):
    monkeypatch.setitem(BUILTIN, "one", lambda: iter([({"label": "a"}, np.zeros((2, 2), np.uint8))]))
    put(tmp_path, "one/a-0.png")
    builtin_sheet("one", tmp_path)
    assert set_aside(tmp_path) == [("one/a-0.png", b"mine")]


def test_a_download_does_not_replace_a_file_of_its_name(tmp_path):
    put(tmp_path, "heart.dat")
    with pytest.raises(InputError, match="Replace or delete it"):
        public_path("heart", tmp_path, mirror="no-such-mirror")
    assert contents(tmp_path) == {"heart.dat": b"mine"}


def test_a_full_disk_is_named_and_leaves_no_scratch_file(finished, tmp_path, monkeypatch, capsys):
    def fail(descriptor):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(os, "fsync", fail)
    assert main(["evaluate", str(finished / MODEL), str(finished / "my images"), f"--out={tmp_path}"]) == 1
    assert "the disk is full" in capsys.readouterr().err
    assert not contents(tmp_path)


def test_a_failed_write_is_an_error_and_no_crash(tmp_path):
    """A limit on the size of files fails a write as a full disk does."""
    script = f"""
import resource, numpy, pathlib
from evoweight.support.formats import SPLITS
resource.setrlimit(resource.RLIMIT_FSIZE, (50_000, 50_000))
try:
    SPLITS.write_states(pathlib.Path("a.h5"), {{}}, rows=[numpy.ones(500)] * 200)
except OSError as error:
    assert error.errno == {errno.EFBIG}
    print("refused")
"""
    result = run([sys.executable, "-c", script], tmp_path)
    assert (result.returncode, result.stdout, contents(tmp_path)) == (0, "refused\n", {})
