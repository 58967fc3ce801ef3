"""Reading data sets, checking them and splitting them."""
