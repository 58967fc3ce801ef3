"""The members of the ensembles, and the rules that join them."""
