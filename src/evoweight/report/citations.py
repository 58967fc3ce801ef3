"""The sources that the methods paragraph cites. In stored text, a citation is `[@key]`."""

import re
from collections.abc import Callable
from typing import NamedTuple

from evoweight.support.errors import listed

_CVPR = "IEEE Conference on Computer Vision and Pattern Recognition"


class Source(NamedTuple):
    authors: str
    """As BibTeX takes them."""
    year: int
    title: str
    venue: str
    volume: str = ""
    """Only a journal has one."""
    pages: str = ""

    @property
    def short(self) -> str:
        names = [author.partition(",")[0] for author in self.authors.split(" and ")]
        return f"{listed(names) if len(names) < 3 else f'{names[0]} et al.'} {self.year}"

    @property
    def text(self) -> str:
        where = ", ".join(filter(None, (self.venue, self.volume, self.pages.replace("--", "-"))))
        return f"{self.authors.replace(' and ', '; ')} ({self.year}). {self.title}. {where}."

    def entry(self, key: str) -> str:
        fields = {"author": self.authors, "title": f"{{{self.title}}}", "year": self.year}
        fields |= {
            "journal" if self.volume else "booktitle": self.venue,
            "volume": self.volume,
            "pages": self.pages,
        }
        lines = "".join(f"  {name} = {{{value}}},\n" for name, value in fields.items() if value)
        return f"@{'article' if self.volume else 'inproceedings'}{{{key},\n{lines}}}\n"


SOURCES = {
    "escalante2017": Source(
        "Escalante, H. J. and Ponce-López, V. and Escalera, S. and Baró, X. and Morales-Reyes, A. "
        "and Martínez-Carranza, J.",
        2017,
        "Evolving weighting schemes for the Bag of Visual Words",
        "Neural Computing and Applications",
        "28",
        "925--939",
    ),
    "nanni2015": Source(
        "Nanni, L. and Brahnam, S. and Ghidoni, S. and Lumini, A.",
        2015,
        "Toward a general-purpose heterogeneous ensemble for pattern classification",
        "Computational Intelligence and Neuroscience",
        "2015",
        "909123",
    ),
    "bosch2007": Source(
        "Bosch, A. and Zisserman, A. and Muñoz, X.",
        2007,
        "Image classification using random forests and ferns",
        "IEEE International Conference on Computer Vision",
    ),
    "lazebnik2006": Source(
        "Lazebnik, S. and Schmid, C. and Ponce, J.",
        2006,
        "Beyond bags of features: spatial pyramid matching for recognizing natural scene categories",
        _CVPR,
        pages="2169--2178",
    ),
    "arandjelovic2012": Source(
        "Arandjelović, R. and Zisserman, A.",
        2012,
        "Three things everyone should know to improve object retrieval",
        _CVPR,
        pages="2911--2918",
    ),
    "perronnin2010": Source(
        "Perronnin, F. and Sánchez, J. and Mensink, T.",
        2010,
        "Improving the Fisher kernel for large-scale image classification",
        "European Conference on Computer Vision",
        pages="143--156",
    ),
    "jegou2010": Source(
        "Jégou, H. and Douze, M. and Schmid, C. and Pérez, P.",
        2010,
        "Aggregating local descriptors into a compact image representation",
        _CVPR,
        pages="3304--3311",
    ),
    "tan2010": Source(
        "Tan, X. and Triggs, B.",
        2010,
        "Enhanced local texture feature sets for face recognition under difficult lighting conditions",
        "IEEE Transactions on Image Processing",
        "19",
        "1635--1650",
    ),
    "ojansivu2008": Source(
        "Ojansivu, V. and Heikkilä, J.",
        2008,
        "Blur insensitive texture classification using local phase quantization",
        "International Conference on Image and Signal Processing",
        pages="236--243",
    ),
    "xia2013": Source(
        "Xia, L. and Aggarwal, J. K.",
        2013,
        "Spatio-temporal depth cuboid similarity feature for activity recognition using depth camera",
        _CVPR,
        pages="2834--2841",
    ),
    "dempster2023": Source(
        "Dempster, A. and Schmidt, D. F. and Webb, G. I.",
        2023,
        "Hydra: competing convolutional kernels for fast and accurate time series classification",
        "Data Mining and Knowledge Discovery",
        "37",
        "1779--1805",
    ),
    "yang2012": Source(
        "Yang, X. and Zhang, C. and Tian, Y.",
        2012,
        "Recognizing actions using depth motion maps-based histograms of oriented gradients",
        "ACM International Conference on Multimedia",
        pages="1057--1060",
    ),
    "yang2014": Source(
        "Yang, X. and Tian, Y.",
        2014,
        "Super normal vector for activity recognition using depth sequences",
        _CVPR,
        pages="804--811",
    ),
    "wilson1927": Source(
        "Wilson, E. B.",
        1927,
        "Probable inference, the law of succession, and statistical inference",
        "Journal of the American Statistical Association",
        "22",
        "209--212",
    ),
}
_CITATION = re.compile(rf" \[@({'|'.join(SOURCES)})\]")


def cited_in(text: str) -> dict[str, Source]:
    return {key: SOURCES[key] for key in _CITATION.findall(text)}


def rendered(text: str, escape: Callable[[str], str], cite: Callable[[str], str]) -> str:
    """`escape` may drop the spaces at a text's ends."""
    pieces = _CITATION.split(text)
    return "".join(
        cite(piece) if at % 2 else (" " if piece.startswith(" ") else "") + escape(piece.lstrip(" "))
        for at, piece in enumerate(pieces)
    )


def with_authors(text: str, escape: Callable[[str], str] = str) -> str:
    return rendered(text, escape, lambda key: f" ({SOURCES[key].short})")


def bibliography(text: str) -> str:
    return "\n".join(source.entry(key) for key, source in cited_in(text).items())
