"""Metrics, statistical tests and the scores file."""
