"""Point predictions: least squares, other losses, and predictions for held-out rows."""
