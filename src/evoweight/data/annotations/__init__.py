"""One module for each format of annotations. Each translates it to the rows of a sample sheet."""
