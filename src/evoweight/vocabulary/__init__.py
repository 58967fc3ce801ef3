"""From local descriptors to counts of visual words."""
