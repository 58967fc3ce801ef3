"""Compiles every kernel for this processor, which a first run would otherwise do. `make install` runs it."""

from importlib import import_module
from pathlib import Path

_ROOT = Path(__file__).parents[2]

for file in sorted(_ROOT.glob("evoweight/*/**/*.py")):
    if "\n@kernel(" in file.read_text(encoding="utf-8"):
        import_module(".".join(file.relative_to(_ROOT).with_suffix("").parts))
