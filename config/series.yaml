# Two sets of the UCR and UEA archives, with their official splits.
version: 1

datasets:
  gunpoint:
    path: data/timeseries/GunPoint
    features: [series]
  basic-motions:
    path: data/timeseries/BasicMotions
    features: [series]
