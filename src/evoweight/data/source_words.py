"""The words by which a header or a file's name tells of a sample's source, such as a patient or a slide."""

import re
import unicodedata
from difflib import get_close_matches
from enum import IntEnum
from functools import cache


class Level(IntEnum):
    """A source of a higher level holds those of the lower ones: a patient has slides, a slide has fields."""

    UNNAMED = 0
    FIELD = 1
    WELL = 2
    SPECIMEN = 3
    INDIVIDUAL = 4


_WORDS = {
    Level.INDIVIDUAL: "patient pat pt pid mrn medicalrecord subject subj participant donor person individual "
    "volunteer proband speaker user case animal mouse mice rat embryo patientin paciente paziente pacjent "
    "sujet sujeto soggetto spender donneur donante doador donatore tier maus souris raton teilnehmer "
    "versuchsperson пациент 患者 病人",
    Level.SPECIMEN: "slide wsi specimen biopsy lesion coverslip organoid accession objekttrager lame lamina",
    Level.WELL: "well",
    Level.FIELD: "fov scan video recording",
}
_LEVELS = {word: level for level, words in _WORDS.items() for word in words.split()}
_LONG_WORDS = [word for word in _LEVELS if len(word) >= 7]
_ID_WORDS = "id|ids|uid|uuid|identifier|ident|no|nr|num|number|nummer|numero|code|barcode|key|编号"
_FILLERS = (
    f"{_ID_WORDS}|name|index|idx|ref|n|metadata|meta|source|src|parent|unique|anon(ymi[sz]ed|ymous)?"
    "|pseudo(nym)?|original|study|de|du|del|do|of|the"
)
_SOURCE_HEADER = re.compile(rf"({_FILLERS})*(?P<source>{'|'.join(_LEVELS)})(s|en)?({_FILLERS})*")
_ROW_NUMBERS = re.compile(rf"(record|rec|row|serial|sample|entry|lab|obs|observation|index|{_ID_WORDS})+")
SHARED_BY_SOURCES = frozenset(
    [
        "site",
        "centre",
        "center",
        "lab",
        "hospital",
        "clinic",
        "batch",
        "plate",
        "run",
        "experiment",
        "exp",
        "scanner",
        "device",
        "camera",
        "day",
        "week",
        "visit",
        "session",
        "fold",
        "split",
    ]
)
"""These hold many sources. The report breaks the scores down by them, but they make no groups."""
_KINDS = frozenset(
    [
        "class",
        "label",
        "category",
        "type",
        "kind",
        "species",
        "diagnosis",
        "treatment",
        "condition",
        "drug",
        "compound",
        "dose",
        "gene",
        "genotype",
        "stain",
        "channel",
        "annotator",
        "rater",
        "reader",
        "operator",
        "doctor",
        "country",
        "region",
        "zip",
        "postal",
        "postcode",
        "state",
        "sex",
        "gender",
        "race",
        "stage",
        "grade",
        "status",
    ]
)
STAIN = re.compile(
    r"(?i)dapi|hoechst\d*|draq\d|[ecyr]?[gcyr]fp|fitc|tritc|cy[2-7]|mcherry|tx?red|texasred|(alexa|af)\d{3}|phalloidin"
    r"|actin|tubulin|dna|mito|nucle(i|us)|bf|brightfield|dic|phase|red|green|blue|yellow"
)


def plain(text: str) -> str:
    """Without accents and letter case."""
    decomposed = unicodedata.normalize("NFKD", text)
    return "".join(letter for letter in decomposed if not unicodedata.combining(letter)).casefold()


def spelling_of(name: str) -> str:
    """The same for `Patient 07`, `patient_7` and `PATIENT7.0`. It keeps `1-12` apart from `11-2`."""
    parts = re.findall(r"\d+|[^\W\d_]+|\+|^-(?=\d)|-$", re.sub(r"(?<=\d)\.0$", "", plain(name)))
    return "".join(f" {part.lstrip('0')} " if part.isdecimal() else part for part in parts) or name


def level_of_word(word: str) -> Level | None:
    return _LEVELS.get(word)


@cache
def level_of_header(header: str) -> Level | None:
    """`PatientID` and `Metadata_Well` name a source, and `patient_age` does not.

    Any other id, such as `eye_id`, is a source whose level is not known.
    """
    words = _words_of(header)
    if named := _SOURCE_HEADER.fullmatch("".join(words)):
        return _LEVELS[named["source"]]
    nouns = [word for word in words if not re.fullmatch(_FILLERS, word)]
    meant = get_close_matches(nouns[0], _LONG_WORDS, 1, 0.85) if len(nouns) == 1 else []
    if meant and abs(len(meant[0]) - len(nouns[0])) < 2:
        return _LEVELS[meant[0]]
    is_id = re.fullmatch(
        r".*\b(id|uid|uuid|identifier|barcode)|image ?number|groups|(gr|g)[ou]{1,2}p+e?", " ".join(words)
    )
    return Level.UNNAMED if is_id and not is_no_source(header) else None


def may_be_a_measure(header: str) -> bool:
    """Numbers under `lesions` count them, and those under `PT` are a prothrombin time."""
    words = _words_of(header)
    is_plural = any(word.endswith("s") and word[:-1] in _LEVELS for word in words)
    return is_plural or words == ["pt"] or not {"n", "of"}.isdisjoint(words)


def names_a_measure(header: str) -> bool:
    """Such a column is data, even if its numbers happen to run on."""
    return bool(words := _words_of(header)) and words[0] in ("age", "dose", "weight", "height", "temperature")


def may_number_rows(header: str) -> bool:
    return bool(_ROW_NUMBERS.fullmatch("".join(_words_of(header))))


def is_no_source(header: str) -> bool:
    """A site or a treatment is shared by many samples, but is no source of them."""
    return not (SHARED_BY_SOURCES | _KINDS).isdisjoint(_words_of(header))


def is_plate(header: str) -> bool:
    return "plate" in _words_of(header)


def _words_of(header: str) -> list[str]:
    return re.findall(r"[^\W\d_]+", plain(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", header)))
