"""Every kind of stored file, with the version that is written today."""

from evoweight.support.storage import Format

SPLITS = Format("evoweight-splits", 2)
DESCRIPTORS = Format("evoweight-descriptors", 2)
VOCABULARY = Format("evoweight-vocabulary", 1)
SHARD = Format("evoweight-counts-shard", 1)
COUNTS = Format("evoweight-counts", 1)
COLUMNS = Format("evoweight-columns", 1)
FORMULA = Format("evoweight-formula", 1)
RIDGE_PROBLEM = Format("evoweight-ridge-problem", 1)
RIDGE_PASS = Format("evoweight-ridge-pass", 1)
SCORES = Format("evoweight-scores", 3)
OLD_ENSEMBLE_SCORES = Format("evoweight-ensemble-scores", 1)
EXPLANATION = Format("evoweight-explanation", 3)
TILE_SCORES = Format("evoweight-tile-scores", 1)
MODEL = Format("evoweight-model", 3)
REPORT = Format("evoweight-report", 1)
"""One format covers all tables in a folder. It is named in their provenance.json."""
FREED = Format("evoweight-freed", 1)
MEMO = Format("evoweight-inspections", 1)
