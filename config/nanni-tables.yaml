# The eleven UCI tables of Nanni et al., in 5 folds. Their Table 2 was not available, so the list is inferred.
version: 1

datasets:
  australian: {public: australian}
  breast-cancer: {public: breast-cancer, columns: {sample: first}}
  haberman: {public: haberman}
  heart: {public: heart}
  ionosphere: {public: ionosphere}
  liver: {path: data/uci/bupa.data, columns: {label: last}}
  pima: {path: data/uci/pima-indians-diabetes.data, columns: {label: last}}
  sonar: {public: sonar}
  spambase: {path: data/uci/spambase.data, columns: {label: last}}
  transfusion: {public: transfusion}
  votes: {public: votes}

ensembles:
  presets: [paper]
