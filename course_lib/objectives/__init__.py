"""Models that return a law and not a point, and the losses that train them."""
