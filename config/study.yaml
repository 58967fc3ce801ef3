# The study behind docs/results.md. data/README.md says where the files go.
version: 1

datasets:
  caltech-tiny:
    path: data/caltech101.csv
    classes: [BACKGROUND_Google, Faces, Faces_easy, Leopards, Motorbikes]
    search:
      paper: {terms: null}
  caltech101:
    path: data/caltech101.csv
    features: [phow, dct]
  scenes15:
    path: data/scenes15.csv
    search:
      paper: {terms: 2000}
  kth-tips:
    path: data/kth_tips
    features: [phow, lpq]
    group_pattern: 'scale_(\d+)'
    search:
      paper: {terms: 600, folds: 3}
  msr-daily-skeletons: {path: data/msr_daily_skeletons}
  gunpoint: {path: data/timeseries/GunPoint}
  basic-motions: {path: data/timeseries/BasicMotions}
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

ensembles:
  presets: [robust]
