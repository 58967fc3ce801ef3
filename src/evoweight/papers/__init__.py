"""What serves only to reproduce the papers of Escalante et al. and of Nanni et al."""
