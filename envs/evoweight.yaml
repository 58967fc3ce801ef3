# Versions follow requirements.lock; tests/test_project.py checks that.
# Where conda-forge lacked the locked version, the nearest one stands in.
channels:
  - conda-forge
dependencies:
  - python=3.11
  - beautifulsoup4=4.15.0
  - deap=1.4.3  # locked: 1.4.4
  - fonttools=4.67.0  # locked: 4.69.1
  - h5py=3.16.0
  - imagecodecs=2026.3.6
  - jinja2=3.1.6
  - joblib=1.6.0
  - markupsafe=3.0.4
  - matplotlib-base=3.11.2
  - natsort=8.4.0
  - numba=0.68.0  # locked: 0.68.1
  - numpy=2.4.6
  - openpyxl=3.1.5
  - pandas=3.0.6  # locked: 3.1.2
  - pillow=12.3.0  # locked: 13.0.0
  - platformdirs=4.13.0  # locked: 4.16.0
  - pydantic=2.14.1  # locked: 2.14.4
  - pydicom=3.0.2
  - pylatexenc=2.10  # locked: 2.11
  - pymatreader=1.3.2
  - pysoundfile=0.14.0
  - scikit-image=0.26.0
  - scikit-learn=1.9.1
  - scipy=1.17.1
  - tabulate=0.10.0
  - threadpoolctl=3.7.0  # locked: 3.8.0
  - tifffile=2026.3.3
  - python-xxhash=3.7.0  # locked: 4.1.0
  - pip
  - pip:
      - netpbmfile==2026.1.29
