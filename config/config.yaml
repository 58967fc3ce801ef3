# The demo, which runs when no --configfile is given. None of it applies to a run with your own file.
# docs/reference/config.md explains every key.
version: 1

datasets:
  photo-tiles:
    builtin: photo-tiles
    # `auto` is what `evoweight fit` does. `phow` is weighted and compared as in the papers.
    features: [auto, phow]

features:
  phow: {words: 200, sizes: [4, 6], grids: [1, 2]}

formulas:
  my-formula: sqrt(TF) * IDF

search:
  presets: [quick]
