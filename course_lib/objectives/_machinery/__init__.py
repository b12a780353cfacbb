"""The scaling and the training loop that all the objectives share."""
