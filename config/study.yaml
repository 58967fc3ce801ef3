# The study behind docs/results.md. Put the data sets under data/ as data/README.md describes.
version: 1

datasets:
  scenes15:
    path: data/scenes15.csv
    search:
      paper: {terms: 2000}
  caltech101:
    path: data/caltech101.csv
    features: [phow, dct]
  kth-tips:
    path: data/kth_tips
    group_pattern: 'scale_(\d+)'

search:
  presets: [robust]
