"""From a sample's descriptors to its row of features. `encoder.py` says what an encoder's module holds."""

KINDS = ("counts", "soft", "vlad", "fisher", "whole")
