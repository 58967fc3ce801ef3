# MSRDaily3D as in Escalante et al.: DCSF, 600 words, 12 of the 16 actions, 5 folds by subject.
version: 1

datasets:
  msrdaily3d:
    path: data/MSRDailyActivity3D  # The aAA_sSS_eEE_depth.bin files.
    features: [dcsf]
    # The paper does not say which four it drops. These lack the nearly still ones: 3, 5, 6 and 9.
    classes: [a01, a02, a04, a07, a08, a10, a11, a12, a13, a14, a15, a16]
    split: {folds: 5}

features:
  dcsf: {words: 600, grids: [1]}

search:
  presets: [robust, paper]
