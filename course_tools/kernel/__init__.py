"""The Python that runs inside a page. It needs only NumPy, `course_lib` and `analysis`."""
