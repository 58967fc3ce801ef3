# The sets that the fixed recipe of images is found on, and that `best` is compared with its controls on.
# docs/results.md gives the commands. The sheets keep their copies, as the rivals do.
version: 1

datasets:
  blood_cells: {path: data/blood_cells.csv, duplicates: warn, features: [auto]}
  crc_nuclei: {path: data/crc_nuclei.csv, duplicates: warn, features: [auto]}
  plankton: {path: data/plankton.csv, duplicates: warn, features: [auto], images: {size_is: real}}
  glas: {path: data/glas.csv, duplicates: warn, features: [auto]}
  magnetic_tile: {path: data/magnetic_tile.csv, duplicates: warn, features: [auto]}
  rbc_fields: {path: data/rbc_fields.csv, duplicates: warn, features: [auto]}
  retinamnist: {path: data/medmnist/retinamnist.npz, duplicates: warn, features: [auto]}
  flowers17: {path: data/flowers17.csv, duplicates: warn, features: [auto]}
  uc_merced: {path: data/uc_merced.csv, duplicates: warn, features: [auto]}
  scenes15: {path: data/scenes15.csv, duplicates: warn, features: [auto]}
  caltech101: {path: data/caltech101.csv, duplicates: warn, features: [auto], images: {size_is: resolution}}
