# Montalbano as in Escalante et al., but with space-time gradients for their network's unpublished features.
# Needs the extra `video`. README.md, beside this file, shows how to make the sheet.
version: 1

datasets:
  montalbano:
    path: data/montalbano/gestures.csv
    features: [video]

features:
  video: {words: 1000, grids: [1]}

search:
  presets: [robust, paper]
  paper: {classes: 6, terms: 600}  # 2055 of 6850 rows.
