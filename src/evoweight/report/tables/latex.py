"""Tables for LaTeX, which need only booktabs. One that would leave the page is split into several."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from textwrap import wrap

from pylatexenc.latexencode import RULE_DICT, RULE_REGEX, UnicodeToLatexConversionRule, UnicodeToLatexEncoder

from evoweight.report import citations
from evoweight.report.tables.cells import Best, Maths, Prose, Table
from evoweight.report.tables.mathematics import LATEX, typeset

# A cell must not start with what would be an argument of the line break before it, and quotes stay straight.
_AS_TYPED = {
    "[": "{[}",
    "*": "{*}",
    "|": r"\textbar{}",
    "`": r"\textasciigrave{}",
    "'": r"\textquotesingle{}",
}
_AS_TYPED |= {'"': r"\texttt{\char34}", "<": r"\textless{}", ">": r"\textgreater{}"}
_ENCODER = UnicodeToLatexEncoder(
    conversion_rules=[
        UnicodeToLatexConversionRule(RULE_DICT, {ord(letter): own for letter, own in _AS_TYPED.items()}),
        UnicodeToLatexConversionRule(RULE_REGEX, [(re.compile("[\u00c0-\u017f]"), r"\g<0>")]),
        "defaults",
    ]
)
_OTHER_LATIN = "±ßæÆøØœŒłŁ"
# pdfLaTeX stops at letters that it does not know, so there they are spelt as codes.
_NON_LATIN = r"\providecommand{\nonlatin}[2]{\ifdefined\Umathcode #1\else{[#2]}\fi}"
_LETTERS_A_LINE, _LINES_A_PAGE, _COLUMN_GAP = 112, 46, 2
_LONGEST_NAME, _LONGEST_PROSE = 22, 30
_LEAST_MATHS = 0.25


def escape(text: str) -> str:
    def is_latin(letter: str) -> bool:
        parts = unicodedata.normalize("NFD", letter)
        accented = parts[0].isascii() and ord(letter) < 0x180 and "\N{COMBINING OGONEK}" not in parts
        return (accented and letter.isprintable()) or letter in _OTHER_LATIN

    pieces: list[str] = []
    for latin, run in groupby(" ".join(text.split()), is_latin):
        letters = list(run)
        if latin:
            pieces.append(_ENCODER.unicode_to_latex("".join(letters)))
        else:
            codes = " ".join(f"{ord(letter):04X}" for letter in letters)
            pieces.append(rf"\nonlatin{{{''.join(filter(str.isprintable, letters))}}}{{{codes}}}")
    return re.sub(r"([-,])(?=\1)", r"\1{}", "".join(pieces))


def paragraph(text: str) -> str:
    return _with_macros(citations.rendered(text, escape, lambda key: rf"~\cite{{{key}}}"))


def floats(name: str, table: Table) -> str:
    if not table.rows:
        return f"% {table.title}: this study has none.\n"
    if table.may_turn:
        table = min(table, table.turned(", "), key=lambda way: len(list(_column_groups(way))))
    pieces: list[str] = []
    for columns in _column_groups(table):
        cut = [[row[at] for at in columns] for row in table.rows]
        for rows in _row_groups([row for row in cut if any(row[table.keys :])] or cut):
            caption = f"{table.title}, continued." if pieces else f"{table.title}. {table.typeset_caption}"
            label = f"tab:{name}-{len(pieces) + 1}" if pieces else f"tab:{name}"
            lines = [
                r"\begin{table*}",
                r"\centering\footnotesize\setlength{\tabcolsep}{4pt}",
                rf"\caption{{{escape(caption)}}}",
                rf"\label{{{label.replace('_', '-')}}}\smallskip",
                *_tabular([table.header[at] for at in columns], rows, table.keys),
                r"\end{table*}",
            ]
            pieces.append("\n".join(lines))
    return _with_macros("\n\n".join(pieces))


def document(names: Iterable[str], methods: str) -> str:
    """Shows the files of these names, which lie beside it, and the sources that `methods` cites."""
    items = [rf"\bibitem{{{key}}} {escape(own.text)}" for key, own in citations.cited_in(methods).items()]
    return "\n".join(
        [
            r"\documentclass{article}",
            r"\usepackage[margin=0.75in]{geometry}",
            r"\ifdefined\Umathcode\else\usepackage[T1]{fontenc}\usepackage{lmodern}\fi",
            r"\usepackage{booktabs}",
            r"\begin{document}",
            *(rf"\input{{{name}.tex}}\clearpage" for name in names),
            *([r"\begin{thebibliography}{99}", *items, r"\end{thebibliography}"] if items else []),
            "\\end{document}\n",
        ]
    )


def _with_macros(text: str) -> str:
    return f"{_NON_LATIN}\n{text}\n" if r"\nonlatin" in text else f"{text}\n"


def _letters(text: str) -> int:
    """Its width in ordinary letters. A non-Latin one may be spelt as its code."""
    wide = sum(letter.isupper() or letter in "<>#%&@=+_±mw" for letter in text)
    return round(len(text) + 0.7 * wide + 5 * sum(ord(letter) >= 0x180 for letter in text))


def _widths(header: Sequence[str], rows: Sequence[Sequence[str]]) -> list[int]:
    """A header may wrap between its words."""
    columns = zip(header, *rows, strict=True)
    return [
        min(_longest(cells[0]), max(map(_letters, (*title.split(), *cells)))) for title, *cells in columns
    ]


def _longest(cell: str) -> int:
    return _LONGEST_PROSE if isinstance(cell, Prose) else _LONGEST_NAME


def _lines(text: str, width: int) -> list[str]:
    if _letters(text) <= width:
        return [text]
    has_long_word = max(map(_letters, text.split()), default=0) > width
    return wrap(text, max(3, width * len(text) // _letters(text)), break_long_words=has_long_word)


def _column_groups(table: Table) -> Iterator[list[int]]:
    widths = [width + _COLUMN_GAP for width in _widths(table.header, table.rows)]
    group = keys = list(range(table.keys))
    for at in range(table.keys, len(widths)):
        is_maths = isinstance(table.rows[0][at], Maths)
        if group != keys and not is_maths and sum(widths[c] for c in (*group, at)) > _LETTERS_A_LINE:
            yield group
            group = keys
        group = [*group, at]
    yield group


def _row_groups(rows: list[list[str]]) -> Iterator[list[list[str]]]:
    def height(cell: str) -> float:
        if isinstance(cell, Maths):
            return 0.5 + sum(1 + len(part) // 55 for part in cell.split(";"))
        return len(_lines(cell, _longest(cell)))

    group, lines = list[list[str]](), 0.0
    for row in rows:
        if group and lines + max(map(height, row)) > _LINES_A_PAGE:
            yield group
            group, lines = [], 0
        group, lines = [*group, row], lines + max(map(height, row))
    yield group


def _tabular(header: Sequence[str], rows: list[list[str]], keys: int) -> list[str]:
    widths = _widths(header, rows)
    sides = ["l" if at < keys else "r" for at in range(len(header))]
    has_maths = isinstance(rows[0][-1], Maths)
    if has_maths:
        used = sum(width + _COLUMN_GAP for width in widths[:-1])
        sides[-1] = rf"p{{{max(_LEAST_MATHS, 0.97 - used / _LETTERS_A_LINE):.2f}\linewidth}}"

    def line(cells: Sequence[str], edge: str) -> str:
        texts = (_cell(*parts, edge) for parts in zip(cells, widths, sides, strict=True))
        return " & ".join(texts) + r" \tabularnewline"

    between_rows = " \\addlinespace\n" if has_maths else "\n"
    body = between_rows.join(line(row, "t") for row in rows)
    top = [rf"\begin{{tabular}}{{{''.join(sides)}}}", r"\toprule", line(header, "b"), r"\midrule"]
    return [*top, body, r"\bottomrule", r"\end{tabular}"]


def _cell(cell: str, width: int, side: str, edge: str) -> str:
    if isinstance(cell, Maths):
        parts = (part.replace("}(", r"}(\allowbreak ") for part in typeset(cell, LATEX, escape))
        return r"\raggedright " + r";\newline ".join(f"${part}$" for part in parts)
    text = r"\\".join(lines := list(map(escape, _lines(cell, width))))
    if len(lines) > 1:
        text = rf"\begin{{tabular}}[{edge}]{{@{{}}{side}@{{}}}}{text}\end{{tabular}}"
    return rf"\textbf{{{text}}}" if isinstance(cell, Best) else text
