"""`python -m course_lib` runs the `course` command, for when that is not on PATH."""

import sys

from course_tools.cli import main

if __name__ == "__main__":
    sys.exit(main())
