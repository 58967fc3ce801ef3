"""One module a kind of figure. Each draws from stored tables, or from small stored pictures."""
