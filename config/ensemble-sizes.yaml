# What the default sizes cost against the paper's, on the three smallest tables.
version: 1

datasets:
  haberman: {path: data/uci/haberman.data, columns: {label: last}, split: {folds: 2}}
  heart: {path: data/uci/heart.dat, columns: {label: last}, split: {folds: 2}}
  sonar: {path: data/uci/sonar.all-data, columns: {label: last}, split: {folds: 2}}

ensembles:
  presets: [robust, paper]
  methods: [rs-rb, s-d, e4]
