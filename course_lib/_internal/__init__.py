"""Plumbing that the whole library uses: arrays, intervals, tables and threads."""
