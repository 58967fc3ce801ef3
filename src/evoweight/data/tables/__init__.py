"""Files of rows: spreadsheets, counts and tables of measurements."""
