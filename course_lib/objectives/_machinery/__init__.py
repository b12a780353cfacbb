"""What the objectives share: reading the rows, scaling, training, and the parts of "auto"."""
