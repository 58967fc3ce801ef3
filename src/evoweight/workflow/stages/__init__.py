"""One module for each stage. Its `main` takes the step and its params, and calls the library."""

import gc

# At the usual threshold, a fifth of a short job goes into searching the modules that it imports for garbage.
gc.set_threshold(200_000)
