"""One module for each descriptor. `descriptor.py` says what such a module holds."""

KINDS = (
    *("phow", "sift", "dct", "colour", "deep", "histogram", "ltp", "lpq"),
    *("descriptors", "dcsf", "video", "skeleton", "series", "audio"),
)
