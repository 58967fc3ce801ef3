# The papers' comparisons at their own settings, which `make study` runs. data/README.md lists the files.
# The sheets keep their copies, as published scores do.
version: 1

datasets:
  caltech101: {path: data/caltech101.csv, duplicates: warn, features: [phow], images: {size_is: resolution}}
  scenes15:
    path: data/scenes15.csv
    duplicates: warn
    features: [phow]
    search:
      paper: {terms: 2000}

  kth-tips: {path: data/kth_tips, features: [lpq], group_pattern: 'scale_(\d+)', search: {presets: [robust]}}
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
