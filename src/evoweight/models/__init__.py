"""Trained models, to keep and to classify new samples with."""
