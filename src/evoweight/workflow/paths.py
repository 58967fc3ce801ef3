"""Where the workflow keeps its files, relative to the working folder."""

import re
from pathlib import Path

import xxhash

DOWNLOADS = Path("data/downloads")
DERIVED = "data/derived"
INSPECTIONS = Path(DERIVED, ".inspections")
VERIFIED = Path(DERIVED, ".verified.json")
SAMPLE_MARKS = DERIVED + "/.samples"
"""For each data set, a mark of each sample that its results were made from."""
RUNS = Path(".snakemake/evoweight-runs")
RECIPES = ".snakemake/evoweight-recipes"
PACKAGE_LINKS = Path(".snakemake/evoweight-package")

_DATASET = DERIVED + "/{dataset}"
_SET = _DATASET + "/{features}"
_FOLD = _SET + "/fold-{fold}"

SPLITS = _DATASET + "/splits.json"
DESCRIPTORS = _SET + "/descriptors/{shard}.h5"
VOCABULARY = _FOLD + "/vocabulary.h5"
SHARD_COUNTS = _SET + "/shard-counts/{shard}.h5"
FORMULA = _FOLD + "/search/{search}/seed-{seed}.json"
"""`search` is a preset, a method of `auto`, or a control and then a preset."""
MANY_ROWS = ".many"
"""Added to a method of `auto` whose search cannot share a job with its score, as passes lie between them."""
RIDGE_PROBLEM = _FOLD + "/passes/{fit}/problem.h5"
RIDGE_PASS = _FOLD + "/passes/{fit}/{number}-{portion}.h5"
EXPLANATION = _SET + "/explanation.h5"
UNLABELLED = _DATASET + "/unlabelled.h5"

FEATURES = _DATASET + "/{channel}.h5"
COUNTS = _FOLD + "/counts.h5"
REDUCED = _FOLD + "/reduced/{preset}.h5"
TABLE = _DATASET + "/table.h5"

SCORES = _SET + "/{run}.h5"
SCHEME_SCORES = _FOLD + "/scores/{method}.h5"
PRESET_SCORES = _FOLD + "/scores/{method}/{preset}.h5"
SEED_SCORES = _FOLD + "/scores/{search}/seed-{seed}.h5"
EVOLVED_SCORES = _FOLD + "/scores/evolved/{search}/seed-{seed}.h5"
ENSEMBLE_SCORES = _SET + "/ensembles/{preset}/{method}.h5"
TRANSFER_SCORES = _SET + "/transfers/{source}/{source_features}/{preset}.h5"
CURVE_SCORES = _FOLD + "/scores/{curve}/{method}/{preset}/percent-{percent}.h5"

TABLES = "reports/tables"
TABLES_RECORD = TABLES + "/provenance.json"
CLASS_SCORES = TABLES + "/class_scores/{dataset}.csv"
UNLABELLED_ANSWERS = TABLES + "/unlabelled/{dataset}.csv"
FIGURES = "reports/figures"
SUMMARY = TABLES + "/summary.txt"
PAGE = "reports/report.html"
PAGE_RECORD = "reports/provenance.json"
MODELS = "reports/models"
ANY_MODEL = MODELS + "/{dataset}/{model}.h5"
MODEL = MODELS + "/{dataset}/{features}/{preset}/{method}.h5"
BEST_MODEL = MODELS + "/{dataset}/best.h5"
RULE_MODEL = MODELS + "/{dataset}/rule.h5"

TILE_SCORES = DERIVED + "/_tiles/{maps}/{image}/{shard}.h5"
MAPS = "reports/maps"
MAP_RECORD = MAPS + "/{maps}/{image}/provenance.json"
MAP_FILES = [f"{MAPS}/{{maps}}/{{image}}/{name}" for name in ("tiles.csv", "map.png", "tiles.geojson")]

ID = r"[A-Za-z0-9][A-Za-z0-9_.+-]*"
SHARD = r"\d+(-\d+)?"
"""Its number, and a fold's if that has settings of its own."""
_LONGEST_ID = 60


def safe_id(name: str) -> str:
    """A user's name for something as a path component."""
    if re.fullmatch(ID, name) and len(name) <= _LONGEST_ID:
        return name
    readable = re.sub(r"[^a-z0-9]+", "-", name.lower()).strip("-")[:_LONGEST_ID]
    return f"{readable or 'x'}-{xxhash.xxh3_64_hexdigest(name.encode())[:8]}"


def log_of(stage: str, output: Path) -> Path:
    """The log of the job that makes this file. The rules name the same."""
    for top in (DERIVED, MODELS, MAPS):
        if output.is_relative_to(top):
            return Path("logs", stage, output.relative_to(top).with_suffix(".log"))
    return Path("logs", f"{stage}.log")
