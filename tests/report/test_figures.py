import itertools

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from made_up_study import ODD_DATASETS
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.text import Text

from evoweight.report.contents import Subject, figures_of
from evoweight.report.figures.confusion import confusion
from evoweight.report.figures.drawing import drawn
from evoweight.report.figures.labels import distinct, span, whole_lines
from evoweight.report.figures.style import save, styled
from evoweight.report.settings import Style
from evoweight.report.stored import Stored, table_of
from evoweight.support.errors import InputError

# Whether a font for Chinese is installed differs between machines.
pytestmark = pytest.mark.filterwarnings("ignore:Glyph")


def drawn_texts(figure, monkeypatch):
    """With their boxes, as fractions of the figure."""
    found, original = [], Text.draw

    def record(text, renderer):
        if text.get_visible() and text.get_text():
            box = text.get_window_extent(renderer).padded(-1.5).transformed(figure.transFigure.inverted())
            found.append((text.get_text(), box))
        original(text, renderer)

    with monkeypatch.context() as patch:
        patch.setattr(Text, "draw", record)
        FigureCanvasAgg(figure).draw()
    return found


@pytest.mark.parametrize(("size", "columns"), [("large", None), ("large", 1), ((1, 2), 2), ((1, 8), 1)])
def test_no_text_is_cut_off_or_overlaps(size, columns, large, stored_study, monkeypatch):
    stored, style = large if size == "large" else stored_study(*size), Style(columns=columns)
    name = ODD_DATASETS[4 if size == "large" else 0]
    subjects = [
        s
        for s in figures_of(stored["scores"].to_dict("records"), stored.filled, stored.outcomes)
        if s.dataset in ("", name)
    ]
    assert len({subject.kind for subject in subjects}) == 12 + (size == "large")
    with styled(style):
        for subject in subjects:
            save(figure := drawn(stored, subject, style), [])
            texts, (width, height) = drawn_texts(figure, monkeypatch), figure.get_size_inches()
            assert width in ([style.widths[columns - 1]] if columns else style.widths) and height < 9.5
            assert [t for t, box in texts if box.get_points().min() < 0 or box.get_points().max() > 1] == []
            assert [
                (a, b) for (a, one), (b, two) in itertools.combinations(texts, 2) if one.overlaps(two)
            ] == []


@pytest.mark.parametrize(
    ("classes", "columns", "rows"),
    [
        ("0 1", ["0", "1"], ["0", "1"]),
        ("sick well", ["sick", "well"], ["sick", "well"]),
        ("10 3", ["3", "10"], ["3", "10"]),
        ("a high_grade_squamous_lesion", *[["a", "high_grade_\nsquamous_lesion"]] * 2),
    ],
)
def test_a_confusion_matrix_names_its_rows_and_columns(classes, columns, rows):
    keys = {"dataset": "d", "features": "f", "method": "tf", "preset": ""}
    table = pd.DataFrame(keys | {"truth": classes.split(), "predicted": classes.split(), "samples": 3})
    with styled(Style()):
        axes = confusion(
            Stored(confusions=table, about=table_of("about", [])), Subject("confusion", "d", "f"), Style()
        ).axes[0]
    assert [label.get_text() for label in axes.get_xticklabels()] == columns
    assert [label.get_text() for label in axes.get_yticklabels()] == rows


def test_a_deep_tree_keeps_its_boxes_on_the_page(stored_study):
    stored, style = stored_study(1, 2), Style()
    subjects = figures_of(stored["scores"].to_dict("records"), stored.filled, stored.outcomes)
    subject = next(subject for subject in subjects if subject.kind == "tree")
    deep = stored["formulas"].assign(formula=f"frequent({'ACCBAL / (' * 30}TF{')' * 30}, 2000)")
    with styled(style):
        figure = drawn(Stored(stored | {"formulas": deep}), subject, style)
        FigureCanvasAgg(figure).draw()
    boxes = [text.get_bbox_patch().get_window_extent() for text in figure.axes[0].texts]
    assert 0 <= min(box.x0 for box in boxes) < max(box.x1 for box in boxes) <= figure.bbox.x1


def test_names_that_would_look_alike_are_numbered():
    with styled(Style()):
        assert distinct(["a" * 30 + "x" + "a" * 30, "a" * 61], 10) == ["1 aaa…aaa", "2 aaa…aaa"]


def test_an_unknown_font_is_refused():
    with (
        pytest.raises(InputError, match=r"report\.font: 'DejaVu Sans X'"),
        styled(Style(font="DejaVu Sans X")),
    ):
        pass


@given(st.text("aW_ -字", max_size=80), st.integers(2, 30))
def test_a_name_on_several_lines_loses_no_letter(name, letters):
    lines = whole_lines(name, letters)
    assert "".join(lines).replace(" ", "") == name.replace(" ", "") and max(map(span, lines)) <= letters
