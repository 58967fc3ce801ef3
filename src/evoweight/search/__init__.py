"""Genetic programming and its fitness."""
