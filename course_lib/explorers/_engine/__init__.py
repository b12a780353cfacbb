"""What turns the description of an explorer into sliders, in Jupyter and in the book."""
