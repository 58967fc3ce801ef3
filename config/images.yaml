# The sets that the fixed recipe of images is found on, and that `best` is compared with its controls on.
# `make study` runs it. The sheets keep their copies, as the rivals do.
version: 1

datasets:
  blood_cells: {path: data/blood_cells.csv, duplicates: warn, features: [auto], channels: [deep]}
  crc_nuclei: {path: data/crc_nuclei.csv, duplicates: warn, features: [auto], channels: [deep]}
  plankton: {path: data/plankton.csv, duplicates: warn, features: [auto], channels: [deep], images: {size_is: real}}
  glas: {path: data/glas.csv, duplicates: warn, features: [auto], channels: [deep]}
  magnetic_tile: {path: data/magnetic_tile.csv, duplicates: warn, features: [auto], channels: [deep]}
  rbc_fields: {path: data/rbc_fields.csv, duplicates: warn, features: [auto], channels: [deep]}
  retinamnist: {path: data/medmnist/retinamnist.npz, duplicates: warn, features: [auto], channels: [deep]}
  flowers17: {path: data/flowers17.csv, duplicates: warn, features: [auto], channels: [deep]}
  uc_merced: {path: data/uc_merced.csv, duplicates: warn, features: [auto], channels: [deep]}
  scenes15: {path: data/scenes15.csv, duplicates: warn, features: [auto]}
  caltech101: {path: data/caltech101.csv, duplicates: warn, features: [auto], images: {size_is: resolution}}
