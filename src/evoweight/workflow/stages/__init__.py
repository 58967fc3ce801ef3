"""One module for each rule. Its `main` takes the job and the rule's params, and calls the library."""

import gc

# At the usual threshold, a fifth of a short job goes into searching the modules that it imports for garbage.
gc.set_threshold(200_000)
