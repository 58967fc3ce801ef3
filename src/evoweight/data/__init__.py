"""Reading a data set, checking it and splitting it."""
