# The demo, which runs when no --configfile is given. None of it applies to a run with your own file.
# docs/reference/config.md explains every key.
version: 1

datasets:
  # Generated cells of 24 donors. One difference is planted: in the treated donors, the nucleus takes
  # 1.6 times as much of the cell's area. The report should find that.
  cells:
    builtin: cells
    # `auto` is what `evoweight fit` does. Add `phow` to compare weightings as the papers do.
    features: [auto]
