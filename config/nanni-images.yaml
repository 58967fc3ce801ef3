# The fourteen image sets of Nanni et al., by LTP and LPQ. Delete those that you lack.
# Each folder holds class folders, and gets 5 folds unless it has train/ and test/.
version: 1

datasets:
  pap-smear: {path: data/pap-smear, features: &textures [ltp, lpq]}
  virus: {path: data/virus, features: *textures}  # With its authors' train/ and test/, and without masks.
  cho: {public: cho, features: *textures}
  smoke: {path: data/smoke, features: *textures}  # With its authors' train/ and test/.
  histology: {path: data/histology, features: *textures}
  breast-images: {path: data/breast-images, features: *textures}
  proteins: {path: data/proteins, features: *textures}  # Distance matrices, saved as images.
  hela: {public: hela, features: *textures}
  locate-endogenous: {path: data/locate-endogenous, features: *textures}
  locate-transfected: {path: data/locate-transfected, features: *textures}
  bible-pictures: {path: data/bible-pictures, features: *textures}
  rnai: {public: rnai, features: *textures}
  paintings: {path: data/paintings, features: *textures}  # With its authors' train/ and test/.
  leaves: {path: data/leaves.csv, features: *textures}  # A sheet of windows, with the leaf as the group.

ensembles:
  presets: [paper]
