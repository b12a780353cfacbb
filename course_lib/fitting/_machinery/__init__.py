"""What makes the fits accurate and automatic. No chapter depends on reading it."""
