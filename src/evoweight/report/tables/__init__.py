"""The tables of a paper, made from stored tables, and their file formats."""
