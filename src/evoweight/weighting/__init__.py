"""Term statistics, the formula language and the standard schemes."""
