"""The report as users get it: redrawn without data, shared, and in a browser."""

import shutil

import pytest
from commands import SNAKEFILE, snakemake, table
from made_up_study import ODD_CLASSES, ODD_DATASETS, SECRET, write_tables
from studies import TINY, planned_rules, rules_run

from evoweight.report.contents import PIXEL_FIGURES
from evoweight.report.stored import Stored
from evoweight.report.tables.typesetting import tables_of

BROWSER_FLAGS = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]


def files_in(folder):
    return {f.relative_to(folder): f.read_bytes() for f in folder.rglob("*.*") if f.suffix != ".json"}


def test_tables_alone_give_the_same_bytes_and_say_what_is_skipped(finished, tmp_path):
    shutil.copytree(finished / "reports/tables", tmp_path / "reports/tables")
    refusal = snakemake(tmp_path, "figures", config=TINY)
    assert (refusal.returncode, "--config tables=reports/tables" in refusal.stdout) == (2, True)
    result = snakemake(tmp_path, "figures", "--config", "tables=reports/tables")
    assert result.returncode == 0, result.stdout
    assert "figures that show pixels are skipped" in result.stdout
    before, after = (files_in(folder / "reports/figures") for folder in (finished, tmp_path))
    assert {name.parts[0] for name in before.keys() - after.keys()} == {
        "samples",
        "words",
        "heat_maps",
        "errors",
    }
    assert [name for name in after if after[name] != before[name]] == []


@pytest.fixture(scope="module")
def awkward(tmp_path_factory):
    folder = tmp_path_factory.mktemp("awkward")
    write_tables(folder / "stored", 1, 7)
    assert rules_run(folder, config={"tables": "stored", "report": {"dpi": 50}}) == {"figures": 1}
    return folder


def test_every_format_is_redrawn_to_the_byte_with_its_fonts_embedded(awkward, tmp_path):
    again = shutil.copytree(awkward, tmp_path / "again", ignore=shutil.ignore_patterns("reports"))
    assert rules_run(again, "--cores", "1") == {"figures": 1}
    first, second = (files_in(folder / "reports") for folder in (awkward, again))
    assert [name for name in first if first[name] != second[name]] == []
    assert {name.suffix for name in first} >= {".pdf", ".svg", ".png", ".tex", ".md", ".csv", ".html"}
    assert all(b"/FontFile2" in pdf or b"/CharProcs" in pdf for n, pdf in first.items() if n.suffix == ".pdf")
    assert "'=1+1" in set(table(awkward, "classes")["class"])


def test_by_default_only_the_key_and_the_users_summary_name_a_sample(awkward):
    named = {
        file.name for file, content in files_in(awkward / "reports").items() if SECRET.encode() in content
    }
    assert named == {"key.csv", "summary.txt"}


@pytest.mark.skipif(not shutil.which("chromium"), reason="chromium is not on the PATH")
def test_the_page_in_a_browser(awkward, tmp_path):
    from playwright.sync_api import sync_playwright

    alone, requests, errors = shutil.copy(awkward / "reports/report.html", tmp_path / "page.html"), [], []
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=BROWSER_FLAGS)
        page = browser.new_context(offline=True, viewport={"width": 420, "height": 800}).new_page()
        page.on("request", lambda request: requests.append(request.url[:5]))
        page.on("console", lambda message: errors.append(message.text))
        page.goto(alone.as_uri())
        assert (
            page.locator("#verdict li").first.inner_text().startswith(f"{ODD_DATASETS[0]} (phow, robust): ")
        )
        assert page.locator("h2").all_inner_texts() == ["The evidence", "Data warnings", "Methods"]
        page.get_by_text("Classes", exact=True).click()
        assert set(page.locator("#classes td").all_inner_texts()) >= {name.strip() for name in ODD_CLASSES}
        assert page.locator("b, i, script").count() == 0
        assert page.locator("#formula_parts msqrt").first.bounding_box()["height"] > 10
        widths = page.evaluate("[...document.images].map(image => image.naturalWidth)")
        assert len(widths) >= 10 and min(widths) > 100
        assert page.evaluate("document.documentElement.scrollWidth") <= 420
        assert page.locator(".answers section").last.bounding_box()["y"] < 700
        assert "1 sample(s) are blank" in page.inner_text("body")
    assert (set(requests) - {"data:"}, errors) == ({"file:"}, [])


def test_a_report_for_sharing_names_no_sample_and_shows_none(study):
    assert "brick/08.png" in (study / "reports/tables/predictions.csv").read_text()
    hidden = TINY | {"report": TINY["report"] | {"hide_samples": True}}
    assert rules_run(study, config=hidden) == {"tabulate": 1, "figures": 1}
    shared = [file for file in (study / "reports").rglob("*.*") if file.suffix != ".h5"]
    assert [f.name for f in shared if b"brick/" in f.read_bytes() or set(PIXEL_FIGURES) & set(f.parts)] == []
    assert "are left out" in (study / "reports/report.html").read_text()
    assert planned_rules(study, TINY) == {"tabulate", "figures", "all"}


def test_snakemakes_own_report_has_the_captions(study):
    result = snakemake(study, "--report", "snakemake.html")
    assert result.returncode == 0, result.stdout
    assert "Look for dust, scale bars" in (study / "snakemake.html").read_text()


def test_the_methods_paragraph_has_the_real_settings(finished):
    text = (finished / "reports/tables/methods.md").read_text()
    facts = (
        "24 training and 12 test",
        "12 words",
        "1 x 1 and 2 x 2 cells (Lazebnik et al. 2006), which gave 60 terms",
        "60 evaluations",
        "1 seed ",
    )
    assert [fact for fact in facts if fact not in text] == []


def test_the_stored_study_opens(tmp_path):
    folder = SNAKEFILE.parent / "docs/study"
    assert planned_rules(tmp_path, {"tables": str(folder)}) == {"figures", "all"}
    stored = Stored.read(folder)
    evolved = stored["scores"].query("method == 'evolved' and preset == 'robust'")
    means = 100 * evolved.groupby("dataset").macro_f1.mean()
    shown = {cell.partition(" ")[0] for row in tables_of(stored)["comparison"].rows for cell in row}
    assert {f"{means[name]:.2f}" for name in ("caltech101", "scenes15")} <= shown
