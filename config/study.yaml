# The data sets of the study, which `make study` runs. data/README.md lists their files.
# Lines marked "shrunk" make it fit two cores. docs/results.md says what that means for its figures.
# The sheets keep their copies, as published scores and the rivals do.
version: 1

datasets:
  blood-cells: {path: data/blood_cells.csv, duplicates: warn, features: [auto]}
  flowers17: {path: data/flowers17.csv, duplicates: warn, features: [auto]}
  uc-merced: {path: data/uc_merced.csv, duplicates: warn, features: [auto]}
  scenes15:
    path: data/scenes15.csv
    duplicates: warn
    features: [auto, phow]
    search:
      paper: {terms: 2000, generations: 10}  # Shrunk from 50 generations.
  caltech101: {path: data/caltech101.csv, duplicates: warn, features: [auto, phow], images: {size_is: resolution}}
  kth-tips:
    path: data/kth_tips
    features: [auto, lpq]
    group_pattern: 'scale_(\d+)'
    split: {folds: 3}  # Shrunk from 5.

  # Shrunk to three of the six sets.
  blood-cells-deep: {path: data/blood_cells.csv, duplicates: warn, features: [auto], channels: [deep]}
  flowers17-deep: {path: data/flowers17.csv, duplicates: warn, features: [auto], channels: [deep]}
  uc-merced-deep: {path: data/uc_merced.csv, duplicates: warn, features: [auto], channels: [deep]}

  australian: {path: data/uci/australian.dat, columns: {label: last}}
  breast-cancer: {path: data/uci/breast-cancer-wisconsin.data, columns: {label: last, sample: first}}
  haberman: {path: data/uci/haberman.data, columns: {label: last}}
  heart: {path: data/uci/heart.dat, columns: {label: last}}
  ionosphere: {path: data/uci/ionosphere.data, columns: {label: last}}
  pima: {path: data/uci/pima-indians-diabetes.data, columns: {label: last}}
  sonar: {path: data/uci/sonar.all-data, columns: {label: last}}
  transfusion: {path: data/uci/transfusion.data, columns: {label: last}}
  votes: {path: data/uci/house-votes-84.data, columns: {label: first}}

search:
  presets: [robust, paper]
  seeds: 1  # Shrunk from 5.
  controls: [fixed-recipe, random-search]

ensembles:
  presets: [robust]
