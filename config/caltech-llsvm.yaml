# One search on Caltech with the fitness that Escalante et al. use. Run it in a folder of its own.
version: 1

datasets:
  caltech101:
    path: data/caltech101.csv

search:
  presets: [paper]
  seeds: 1
  paper: {fitness: llsvm}
