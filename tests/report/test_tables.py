import pandas as pd
from hypothesis import given
from hypothesis import strategies as st

from evoweight.csv_text import escape, unescape
from evoweight.report import paper_tables
from evoweight.report.table_files import read_csv, write_csv, write_markdown


@given(st.text("'=+-@1.e a\t"))
def test_escaping_can_be_undone(text):
    assert unescape(escape(text)) == text


def test_names_stay_text(tmp_path):
    table = pd.DataFrame({"dataset": ["=1+1", "-1", "NA", "007", "<b>50%_&|"]})
    write_csv(tmp_path / "t.csv", table)
    assert (tmp_path / "t.csv").read_text().split()[1:3] == ["'=1+1", "-1"]
    assert list(read_csv(tmp_path / "t.csv").dataset) == list(table.dataset)
    write_markdown(tmp_path / "t.md", table, "")
    assert r"\<b\>50%\_\&\|" in (tmp_path / "t.md").read_text()


def test_the_spread_is_of_seeds_after_averaging_folds():
    rows = [("tf", "", "", 0.5), ("tf", "", "", 0.7)]
    rows += [("evolved", "paper", seed, f1) for seed, f1 in (("0", 0.2), ("0", 1.0), ("1", 0.8), ("1", 0.8))]
    scores = pd.DataFrame(rows, columns=["method", "preset", "seed", "macro_f1"]).assign(
        dataset="d", features="f"
    )
    assert paper_tables.comparison(scores).to_dict("records") == [
        {"dataset": "d", "features": "f", "tf": "60.00", "evolved (paper)": "70.00 ± 14.14"}
    ]
