# Nanni et al. on the data that can be had; the figures are in docs/ensembles.md.
# data/README.md says where the files go.
version: 1

datasets:
  australian: {path: data/uci/australian.dat, columns: {label: last}}
  breast-cancer: {path: data/uci/breast-cancer-wisconsin.data, columns: {label: last, sample: first}}
  haberman: {path: data/uci/haberman.data, columns: {label: last}}
  heart: {path: data/uci/heart.dat, columns: {label: last}}
  ionosphere: {path: data/uci/ionosphere.data, columns: {label: last}}
  pima: {path: data/uci/pima-indians-diabetes.data, columns: {label: last}}
  sonar: {path: data/uci/sonar.all-data, columns: {label: last}}
  transfusion: {path: data/uci/transfusion.data, columns: {label: last}}
  votes: {path: data/uci/house-votes-84.data, columns: {label: first}}
  kth-tips:
    path: data/kth_tips
    features: [lpq]
    group_pattern: 'scale_(\d+)'
