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
    pages: str = ""
    doi: str = ""
    url: str = ""

    @property
    def short(self) -> str:
        names = [author.partition(",")[0] for author in self.authors.split(" and ")]
        return f"{listed(names) if len(names) < 3 else f'{names[0]} et al.'} {self.year}"

    @property
    def text(self) -> str:
        where = ", ".join(filter(None, (self.venue, self.volume, self.pages.replace("--", "-"))))
        address = f"https://doi.org/{self.doi}" if self.doi else self.url
        return (
            f"{self.authors.replace(' and ', '; ')} ({self.year}). {self.title}. {where}. {address}".strip()
        )

    def entry(self, key: str) -> str:
        is_article = "Conference" not in self.venue
        fields = {"author": self.authors, "title": f"{{{self.title}}}", "year": self.year}
        fields |= {
            "journal" if is_article else "booktitle": self.venue,
            "volume": self.volume,
            "pages": self.pages,
            "doi": self.doi,
            "url": self.url,
        }
        lines = "".join(f"  {name} = {{{value}}},\n" for name, value in fields.items() if value)
        return f"@{'article' if is_article else 'inproceedings'}{{{key},\n{lines}}}\n"


SOURCES = {
    "escalante2017": Source(
        "Escalante, H. J. and Ponce-López, V. and Escalera, S. and Baró, X. and Morales-Reyes, A. "
        "and Martínez-Carranza, J.",
        2017,
        "Evolving weighting schemes for the Bag of Visual Words",
        "Neural Computing and Applications",
        "28",
        "925--939",
        doi="10.1007/s00521-016-2223-x",
    ),
    "nanni2015": Source(
        "Nanni, L. and Brahnam, S. and Ghidoni, S. and Lumini, A.",
        2015,
        "Toward a general-purpose heterogeneous ensemble for pattern classification",
        "Computational Intelligence and Neuroscience",
        "2015",
        "909123",
        doi="10.1155/2015/909123",
    ),
    "bosch2007": Source(
        "Bosch, A. and Zisserman, A. and Muñoz, X.",
        2007,
        "Image classification using random forests and ferns",
        "IEEE International Conference on Computer Vision",
        pages="1--8",
        doi="10.1109/ICCV.2007.4409066",
    ),
    "lazebnik2006": Source(
        "Lazebnik, S. and Schmid, C. and Ponce, J.",
        2006,
        "Beyond bags of features: spatial pyramid matching for recognizing natural scene categories",
        _CVPR,
        pages="2169--2178",
        doi="10.1109/CVPR.2006.68",
    ),
    "arandjelovic2012": Source(
        "Arandjelović, R. and Zisserman, A.",
        2012,
        "Three things everyone should know to improve object retrieval",
        _CVPR,
        pages="2911--2918",
        doi="10.1109/CVPR.2012.6248018",
    ),
    "perronnin2010": Source(
        "Perronnin, F. and Sánchez, J. and Mensink, T.",
        2010,
        "Improving the Fisher kernel for large-scale image classification",
        "European Conference on Computer Vision",
        pages="143--156",
        doi="10.1007/978-3-642-15561-1_11",
    ),
    "jegou2010": Source(
        "Jégou, H. and Douze, M. and Schmid, C. and Pérez, P.",
        2010,
        "Aggregating local descriptors into a compact image representation",
        _CVPR,
        pages="3304--3311",
        doi="10.1109/CVPR.2010.5540039",
    ),
    "tan2010": Source(
        "Tan, X. and Triggs, B.",
        2010,
        "Enhanced local texture feature sets for face recognition under difficult lighting conditions",
        "IEEE Transactions on Image Processing",
        "19",
        "1635--1650",
        doi="10.1109/TIP.2010.2042645",
    ),
    "ojansivu2008": Source(
        "Ojansivu, V. and Heikkilä, J.",
        2008,
        "Blur insensitive texture classification using local phase quantization",
        "International Conference on Image and Signal Processing",
        pages="236--243",
        doi="10.1007/978-3-540-69905-7_27",
    ),
    "xia2013": Source(
        "Xia, L. and Aggarwal, J. K.",
        2013,
        "Spatio-temporal depth cuboid similarity feature for activity recognition using depth camera",
        _CVPR,
        pages="2834--2841",
        url="https://manuscript.isc.ac/inventory/49/3334439.htm",
    ),
    "dempster2023": Source(
        "Dempster, A. and Schmidt, D. F. and Webb, G. I.",
        2023,
        "Hydra: competing convolutional kernels for fast and accurate time series classification",
        "Data Mining and Knowledge Discovery",
        "37",
        "1779--1805",
        doi="10.1007/s10618-023-00939-3",
    ),
    "chen2013": Source(
        "Chen, C. and Liu, K. and Kehtarnavaz, N.",
        2013,
        "Real-time human action recognition based on depth motion maps",
        "Journal of Real-Time Image Processing",
        doi="10.1007/s11554-013-0370-1",
    ),
    # Only the stored tables of version 0.2.0 cite it.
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
        doi="10.1109/CVPR.2014.108",
    ),
    "newcombe2006": Source(
        "Newcombe, R. G.",
        2006,
        "Confidence intervals for an effect size measure based on the Mann-Whitney statistic. "
        "Part 2: asymptotic methods and evaluation",
        "Statistics in Medicine",
        "25",
        "559--573",
        doi="10.1002/sim.2324",
    ),
    "wilson1927": Source(
        "Wilson, E. B.",
        1927,
        "Probable inference, the law of succession, and statistical inference",
        "Journal of the American Statistical Association",
        "22",
        "209--212",
        doi="10.1080/01621459.1927.10502953",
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
