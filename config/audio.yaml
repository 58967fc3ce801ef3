# WAV files in class folders. Clips of one speaker or recording need a group: set group_pattern, or use a sheet.
version: 1

datasets:
  sounds:
    path: data/sounds
    features: [audio]

features:
  audio: {top_frequency: 8000}  # At most half the lowest sampling rate.
