"""What builds, serves and grades the course. The chapters import none of it."""
