# Versions follow requirements.lock; tests/test_project.py checks that.
channels:
  - conda-forge
dependencies:
  - python=3.11
  - deap=1.4.4
  - h5py=3.16.0
  - imagecodecs=2026.3.6
  - joblib=1.6.0
  - matplotlib-base=3.11.2
  - netpbmfile=2026.1.29
  - numba=0.68.1
  - numpy=2.4.6
  - openpyxl=3.1.5
  - pandas=3.1.2
  - pillow=13.0.0
  - platformdirs=4.16.0
  - pydantic=2.14.4
  - pymatreader=1.3.2
  - scikit-image=0.26.0
  - scikit-learn=1.9.1
  - scipy=1.17.1
  - tabulate=0.10.0
  - threadpoolctl=3.8.0
  - tifffile=2026.3.3
  - python-xxhash=4.1.0
