"""One file for each objective in the paper's Table 2. In all of them, y is a column."""
