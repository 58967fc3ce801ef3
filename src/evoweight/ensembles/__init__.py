"""The heterogeneous ensembles of Nanni et al., and ours: their members and their fusion."""
