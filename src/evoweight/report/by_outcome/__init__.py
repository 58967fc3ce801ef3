"""One module for each kind of outcome. `report/outcome_report.py` says what such a module holds."""
