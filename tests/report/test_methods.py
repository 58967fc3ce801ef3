import re
from pathlib import Path

import evoweight
from evoweight.report.citations import SOURCES, bibliography, with_authors
from evoweight.report.methods import paragraph

FACTS = {
    "dataset": "d",
    "samples": 40,
    "groups": 9,
    "folds": 2,
    "fold_column": "",
    "described": "words",
    "terms": 0,
    "baseline": "",
    "outcome": {"kind": "classes"},
    "searches": {},
    "ensembles": {},
    "fused": False,
    "compared": [],
    "grouped_by": "the column 'patient'",
}


def study_of(**facts):
    return {"sets": [FACTS | facts], "controls": [], "permutations": 0, "best": {}}


def test_the_paragraph_tells_of_groups_and_of_searches_that_found_nothing():
    searches = [
        ({"dataset": "d", "method": method, "preset": ""}, {"fallback": fallback})
        for method, fallback in (("best", "plain-sum"), ("best", ""), ("random-search", "fixed-recipe"))
    ]
    text = paragraph(study_of(), "9.9", searches)
    assert "d had 40 samples in 9 groups." in text
    assert text.startswith("The analysis was done with evoweight 9.9.")
    assert (
        "formed 9 groups, made by the column 'patient', each" in text and "a jackknife over groups." in text
    )
    assert "1 of 2 searches (best) found nothing clearly better than plain-sum, so" in text


def test_each_measure_has_its_own_interval_and_another_tool_is_named():
    text = paragraph(study_of(compared=["Their net"]), "9.9", [])
    assert "AUC has Newcombe's score interval (Newcombe 2006)" in with_authors(text)
    assert (
        "paired bootstrap over groups" in text and "the predictions of Their net were made elsewhere" in text
    )
    assert "doi = {10.1002/sim.2324}" in bibliography(text) and "@article{newcombe2006," in bibliography(text)


def test_every_source_that_the_code_cites_has_an_address():
    code = "".join(file.read_text() for file in Path(evoweight.__file__).parent.rglob("*.py"))
    cited = set(re.findall(r"\[@(\w+\d{4})\]", code))
    assert "nanni2015" in cited and [key for key in cited if not SOURCES[key].doi + SOURCES[key].url] == []
