import re
import shutil
import subprocess

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from made_up_study import ODD_CLASSES
from scipy import stats

from evoweight.report.citations import SOURCES
from evoweight.report.earlier_tables import without_names
from evoweight.report.stored import Stored, read_csv, write_tables
from evoweight.report.tables import latex, markdown, weighting
from evoweight.report.tables.cells import Best, Table
from evoweight.report.tables.mathematics import LATEX, typeset
from evoweight.report.tables.typesetting import tables_of
from evoweight.support.csv_text import escape, unescape


@given(st.text("'=+-@1.e a\t"))
def test_escaping_can_be_undone(text):
    assert unescape(escape(text)) == text


def test_names_stay_text(tmp_path):
    table = pd.DataFrame({"dataset": ["=1+1", "-1", "NA", "007", "<b>50%_&|"]})
    write_tables({"t": table}, {"t": tmp_path / "t.csv"}, ["t"])
    assert (tmp_path / "t.csv").read_text().split()[1:3] == ["'=1+1", "-1"]
    assert list(read_csv(tmp_path / "t.csv").dataset) == list(table.dataset)
    assert r"\<b\>50%\_\&\|" in markdown.table_text(Table("", "", ["dataset"], table.to_numpy().tolist(), 1))


def test_the_spread_is_of_seeds_after_averaging_folds():
    rows = [("tf", "", "", 0.5), ("tf", "", "", 0.7)]
    rows += [("evolved", "paper", seed, f1) for seed, f1 in (("0", 0.2), ("0", 1.0), ("1", 0.8), ("1", 0.8))]
    scores = pd.DataFrame(rows, columns=["method", "preset", "seed", "macro_f1"]).assign(
        dataset="d", features="f"
    )
    table = weighting.comparison(Stored({"scores": scores}))
    assert (table.header[2:], table.rows) == (
        ["tf", "evolved (paper)"],
        [["d", "f", "60.00", "70.00 ± 14.14"]],
    )
    assert [isinstance(cell, Best) for cell in table.rows[0][2:]] == [False, True]
    assert "cannot reach significance" in table.caption


def test_a_mean_is_only_of_methods_that_ran_on_every_set():
    rows = [("a", "tf", 0.5), ("a", "1-nn", 0.9), ("b", "tf", 0.7)]
    scores = pd.DataFrame(rows, columns=["dataset", "method", "macro_f1"]).assign(
        features="f", preset="", seed=""
    )
    assert weighting.comparison(Stored({"scores": scores})).rows[-1][2:] == ["60.00", ""]


def test_wilcoxon_marks_agree_with_scipy(stored_study):
    stored = stored_study(8, 3, skills=(0.3, 1.5, 1.5, 5))
    f1s = stored["scores"].groupby(["method", "preset", "dataset"]).macro_f1.mean()
    ps = [stats.wilcoxon(f1s["evolved", "robust"], f1s[method, ""]).pvalue for method in ("tf", "log-tf")]
    assert ps[0] < 0.05 < ps[1]
    assert {"tf *", "log-tf", "evolved (paper) !"} <= set(weighting.comparison(stored).header)


def test_the_transfer_table_has_sources_in_rows(large):
    table, moved = weighting.transfer(large), large["transfers"].set_index(["source", "dataset"]).macro_f1
    cells = pd.DataFrame(table.rows, columns=table.header).query("preset == 'robust'").set_index("formula of")
    assert float(cells.loc["set 1, phow", "set 2, phow"]) == round(100 * moved["set 1", "set 2"], 2)


def test_a_table_is_turned_if_that_keeps_it_whole():
    wide = Table(
        "T", "", ["set", *(f"method{n}" for n in range(20))], [["a", *["12.34"] * 20]], 1, may_turn=True
    )
    text = latex.floats("t", wide)
    assert (text.count(r"\begin{table*}"), "method19 & 12.34" in text) == (1, True)


def test_a_split_table_keeps_words_whole_and_drops_empty_rows():
    header = ["method", *(f"caltech10{n}, PHOW" for n in range(10))]
    rows = [["early", "1.00", *[""] * 9], ["late", *[""] * 9, "2.00"]]
    first, second = latex.floats("t", Table("T", "", header, rows, 1)).split(r"\end{table*}")[:2]
    assert r"caltech100,\\PHOW" in first
    assert ["early" in first, "late" in first, "early" in second, "late" in second] == [
        True,
        False,
        False,
        True,
    ]


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        ("TF - (N - 1)", r"TF - (N - 1)"),
        ("(TF + 1) * -2", r"(TF + 1) \cdot (-2)"),
        ("square(TF / N)", r"(\frac{TF}{N})^{2}"),
        ("(TF^2)^0.5", r"(TF^{2})^{0.5}"),
        ("TF / (N / DF * 2)", r"TF \mathbin{/} (\frac{N}{DF} \cdot 2)"),
        ("sqrt(max(TF, 1e-09))", r"\sqrt{max(TF, 1 \cdot 10^{-9})}"),
    ],
)
def test_mathematics_keeps_a_formulas_grouping(formula, expected):
    assert re.sub(r"\\mathrm\{(\w+)\}", r"\1", *typeset(formula, LATEX, str)) == expected


@pytest.mark.parametrize("engine", ["pdflatex", pytest.param("lualatex", marks=pytest.mark.slow)])
def test_latex_compiles_within_the_page_and_names_stay_text(engine, stored_study, tmp_path):
    if not (shutil.which(engine) and shutil.which("pdftotext")):
        pytest.skip(f"{engine} or pdftotext is not on the PATH")
    tables = tables_of(stored_study(9, 9))
    for name, table in tables.items():
        (tmp_path / f"{name}.tex").write_text(latex.floats(name, table))
    every_letter = "".join(map(chr, range(1, 0x250)))
    (tmp_path / "letters.tex").write_text(
        latex.paragraph(cited := " ".join([*every_letter, *map("[@{}]".format, SOURCES)]))
    )
    (tmp_path / "all.tex").write_text(latex.document([*tables, "letters"], cited))
    command = [engine, "-interaction=nonstopmode", "-halt-on-error", "-no-shell-escape", "all.tex"]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, errors="replace")
    assert result.returncode == 0, result.stdout[-2000:]
    assert not re.findall(
        r"Overfull \\hbox.*|Float too large.*", result.stdout.partition("(./letters.tex")[0]
    )
    text = subprocess.check_output(["pdftotext", "-layout", "all.pdf", "-"], cwd=tmp_path, text=True)
    assert [name for name in ODD_CLASSES[:4] if name not in text] == []


@pytest.mark.parametrize(
    "warning",
    [
        "2 set(s) of identical samples: SECRET.png = b.png",
        "'SECRET' and 'secret' count as different groups",
        "ignored, as not a sample in a class folder: a: SECRET",
        "/home/SECRET/my sheet.csv: the column 'x' is read as ids: SECRET",
        "mixed depths are scaled differently, and may betray a class: 1 of uint8 (SECRET)",
    ],
)
def test_hidden_warnings_keep_their_sense_and_name_nobody(warning):
    hidden = without_names(warning)
    assert ("secret" not in hidden.lower(), len(hidden.split()) > 3, without_names(hidden)) == (
        True,
        True,
        hidden,
    )


def test_class_table_equals_scikit_learn(stored_study):
    from sklearn.metrics import precision_recall_fscore_support

    stored = stored_study(1, 4)
    found = stored["confusions"].query("features == 'phow'")
    precision, recall, *_ = precision_recall_fscore_support(
        found.truth, found.predicted, sample_weight=found.samples
    )
    cells = [row[-2:] for row in tables_of(stored)["classes"].rows[:4]]
    np.testing.assert_allclose(np.array(cells, float), 100 * np.c_[precision, recall], atol=0.006)
