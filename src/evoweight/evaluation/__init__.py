"""Class scores, metrics and statistical tests."""
