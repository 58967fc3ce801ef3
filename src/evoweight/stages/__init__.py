"""One module a rule: read files, call the library, write files."""

import gc

# At the usual threshold, a fifth of a short job goes into searching the modules that it imports for garbage.
gc.set_threshold(200_000)
