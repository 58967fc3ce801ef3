"""Where the workflow keeps its files, relative to the working folder."""

import re
from collections.abc import Iterable
from pathlib import Path

import xxhash

DOWNLOADS = Path("data/downloads")
DERIVED = "data/derived"
JOBS = Path(DERIVED, ".jobs")
INSPECTIONS = Path(DERIVED, ".inspections")
INPUT_ERRORS = Path(DERIVED, ".input-errors")
MARKER = DERIVED + "/.changed"

_FEATURES = DERIVED + "/{dataset}/{features}"
_FOLD = _FEATURES + "/fold-{fold}"

SPLITS = DERIVED + "/{dataset}/splits.json"
DESCRIPTORS = _FEATURES + "/descriptors/{shard}.h5"
SHARD_COUNTS = _FEATURES + "/shard-counts/{shard}.h5"
VOCABULARY = _FOLD + "/vocabulary.h5"
COUNTS = _FOLD + "/counts.h5"
FORMULA = _FOLD + "/search/{preset}/seed-{seed}.json"
SEARCH_LOG = "logs/search_formula/{dataset}/{features}/fold-{fold}/{preset}-{seed}.log"
SCHEME_SCORES = _FOLD + "/scores/{method}.h5"
REFERENCE_SCORES = _FOLD + "/scores/reference/{method}.h5"
EVOLVED_SCORES = _FOLD + "/scores/evolved/{preset}/seed-{seed}.h5"

COLUMNS = _FEATURES + "/columns/{shard}.h5"
TABLE = DERIVED + "/{dataset}/table.h5"
REDUCED = _FOLD + "/reduced/{preset}.h5"
ENSEMBLE_SCORES = _FEATURES + "/ensembles/{preset}/{method}.h5"
FUSED_SCORES = _FOLD + "/scores/fused/{preset}.h5"

EXPLANATION = _FEATURES + "/explanation.h5"
TRANSFER = _FEATURES + "/transfers/{source}/{source_features}/{preset}.json"

TABLES = "reports/tables"
FIGURES = "reports/figures"
SUMMARY = TABLES + "/summary.txt"
TABLES_RECORD = TABLES + "/provenance.json"
FIGURES_RECORD = FIGURES + "/provenance.json"
CONTACT_SHEET = FIGURES + "/samples/{dataset}/{features}"
CONTACT_RECORD = CONTACT_SHEET + ".json"
PAGE = "reports/report.html"
PAGE_RECORD = "reports/provenance.json"
MODELS = "reports/models"
MODEL = MODELS + "/{dataset}/{features}/{preset}/{method}.h5"

ID_PATTERN = r"[A-Za-z0-9][A-Za-z0-9_.+-]*"
_LONGEST_ID = 60


def safe_id(name: str) -> str:
    """A user's name for something as a path component."""
    if re.fullmatch(ID_PATTERN, name) and len(name) <= _LONGEST_ID:
        return name
    readable = re.sub(r"[^a-z0-9]+", "-", name.lower()).strip("-")[:_LONGEST_ID]
    return f"{readable or 'x'}-{xxhash.xxh3_64_hexdigest(name.encode())[:8]}"


def one_of(names: Iterable[str]) -> str:
    """A wildcard's pattern."""
    return "|".join(re.escape(safe_id(name)) for name in names)
