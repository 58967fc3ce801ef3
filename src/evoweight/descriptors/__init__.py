"""One module for each descriptor. `descriptor.py` says what such a module holds."""

KINDS = (
    *("phow", "sift", "dct", "colour", "deep", "histogram", "ltp", "lpq"),
    *("curves", "unusual", "spots", "measurements", "extent"),
    *("descriptors", "dcsf", "video", "skeleton", "series", "audio"),
    *("windows", "kernels", "outline", "patches", "cepstra", "spectrum", "normals", "motion_maps"),
    *("volume", "cuboids", "three_planes", "voxel_histogram"),
)
