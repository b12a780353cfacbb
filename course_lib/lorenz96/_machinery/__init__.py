"""What makes long runs fast and safe: compiled kernels, tables, threads and limits."""
