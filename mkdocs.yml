site_name: evoweight
strict: true
theme: {name: readthedocs, highlightjs: false}
markdown_extensions: [pymdownx.superfences]
exclude_docs: |
  *.py
  study/
validation:
  omitted_files: warn
  unrecognized_links: warn
  anchors: warn
nav:
  - README.md
  - tutorial.md
  - How to: [own-data.md, finding.md, labels.md, outcomes.md, patients.md, plates.md, objects.md, slides.md, volumes.md, cohort.md, journal.md, cluster.md, own-descriptor.md, upgrading.md]
  - Concepts: [concepts.md, groups.md, fit.md, formulas.md, trust.md, search.md, ensembles.md]
  - Reference:
      - data.md
      - sequences.md
      - limits.md
      - outputs.md
      - reference/commands.md
      - reference/config.md
      - reference/features.md
      - reference/measurements.md
      - reference/figures.md
      - reference/files.md
      - reference/symbols.md
      - reference/python.md
  - Measurements: [results.md, performance.md]
  - Code: [architecture.md]
