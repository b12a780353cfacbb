"""How the evidence in a residual is measured. No chapter depends on reading it."""
