"""An evolved formula with the log of its search. See docs/outputs.md."""

from evoweight.storage import Format

FORMULA = Format("evoweight-formula", 1)
