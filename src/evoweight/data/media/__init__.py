"""One reader for each medium."""
