from evoweight.report.methods import paragraph


def test_the_paragraph_tells_of_groups_and_of_searches_that_found_nothing():
    found = {
        "dataset": "d",
        "samples": 40,
        "groups": 9,
        "folds": 2,
        "fold_column": "",
        "described": "words",
        "terms": 0,
    }
    found |= {
        "baseline": "",
        "outcome": {"kind": "classes"},
        "searches": {},
        "ensembles": {},
        "fused": False,
        "grouped_by": "the column 'patient'",
    }
    study = {"sets": [found], "controls": [], "permutations": 0, "best": {}}
    searches = [
        ({"dataset": "d", "method": method, "preset": ""}, {"fallback": fallback})
        for method, fallback in (("best", "plain-sum"), ("best", ""), ("random-search", "fixed-recipe"))
    ]
    text = paragraph(study, "9.9", searches)
    assert "d had 40 samples in 9 groups." in text
    assert text.startswith("The analysis was done with evoweight 9.9.")
    assert (
        "formed 9 groups, made by the column 'patient', each" in text and "a jackknife over groups." in text
    )
    assert "1 of 2 searches (best) found nothing clearly better than plain-sum, so" in text
