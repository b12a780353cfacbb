"""Assignments, and the grader. docs/grading.md explains the design and its limits."""
