"""One module for each kind of outcome. `evaluation/outcome.py` says what such a module holds."""

import pkgutil

KINDS = [module.name for module in pkgutil.iter_modules(__path__)]
