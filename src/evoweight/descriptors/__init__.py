"""One module for each descriptor. `descriptor.py` says what such a module holds."""

KINDS = ("phow", "dct", "deep", "ltp", "lpq", "descriptors", "dcsf", "video", "skeleton", "series", "audio")
