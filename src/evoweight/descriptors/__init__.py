"""Local descriptors, one module each."""
