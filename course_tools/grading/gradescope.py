"""A Gradescope autograder: the zip to upload, and the program that it runs there."""

import json
import os
import sys
import zipfile
from importlib.metadata import version
from pathlib import Path
from typing import Any

from course_tools.grading.assignments import read_assignments
from course_tools.grading.batch import grade_all
from course_tools.grading.bubblewrap import why_no_sandbox
from course_tools.grading.submissions import list_submissions
from course_tools.install.contents import code
from course_tools.install.requirements import required

NOT_SHIPPED = "course_tools/site/"  # MathJax has no part in grading

SETUP = """#!/usr/bin/env bash
set -euo pipefail
export DEBIAN_FRONTEND=noninteractive
apt-get update
apt-get install -y bubblewrap python3-venv
python=python3
if ! python3 -c 'import sys; sys.exit(sys.version_info < (3, 11))'; then
  apt-get install -y python3.11 python3.11-venv
  python=python3.11
fi
$python -m venv /opt/course
/opt/course/bin/pip install -r /autograder/source/requirements.txt
cp -r /autograder/source/course_{lib,tools} /opt/course/lib/python3*/site-packages/
/opt/course/bin/python -m compileall -q /opt/course/lib || true
"""

RUN = """#!/usr/bin/env bash
set -euo pipefail
python="${COURSE_PYTHON:-/opt/course/bin/python}"
exec "$python" -P -m course_tools.grading.gradescope "$(dirname "$0")"
"""


def write_bundle(solution: Path, out: Path) -> None:
    # Gradescope's Python may be older than ours, so take the newest that it can run, up to ours.
    names = sorted({each.name for each in required()})
    requirements = "".join(f"{name}<={version(name)}\n" for name in names)
    with zipfile.ZipFile(out, "x", zipfile.ZIP_DEFLATED) as bundle:
        for title, script in [("setup.sh", SETUP), ("run_autograder", RUN)]:
            entry = zipfile.ZipInfo(title)
            entry.external_attr = 0o100755 << 16
            bundle.writestr(entry, script)
        bundle.writestr("requirements.txt", requirements)
        bundle.write(solution, f"solutions/{solution.name}")
        for name, file in code().items():
            if not name.startswith(NOT_SHIPPED):
                bundle.write(file, name)


def run(root: Path) -> dict[str, Any]:
    """Grade root/submission. A container may allow no sandbox; the student then runs as nobody."""
    mode = "sandbox"
    if reason := why_no_sandbox():
        if os.geteuid() != 0:
            raise OSError(f"{reason}, and only root can run the submission as another user")
        mode = "nobody"
        root.chmod(0o700)
    submissions = list_submissions(root / "submission")
    grades = list(
        grade_all(submissions, read_assignments(root / "source" / "solutions"), mode=mode)
    )
    marked = [grade for grade in grades if grade.questions]
    if len(marked) != 1:
        # The format has no empty score, so this 0 says loudly that it is not a grade.
        reasons = [
            f"{grade.file}: {grade.reason or 'one of several notebooks'}" for grade in grades
        ]
        advice = "NOT GRADED (needs-review). Submit one notebook for this assignment."
        return {
            "score": 0,
            "output": "\n".join([advice, *reasons]),
            "extra_data": {"status": "needs-review"},
        }
    tests = [
        # Results on hidden checks wait, or resubmitting would turn them into an oracle.
        {
            "number": str(number),
            "name": title,
            "score": earned,
            "max_score": points,
            "output": comment,
            "visibility": "after_published",
        }
        for number, (title, earned, points, comment) in enumerate(marked[0].questions, start=1)
    ]
    output = "\n".join(["Your notebook was received and graded.", *marked[0].cell_errors])
    return {"output": output, "output_format": "text", "tests": tests}


if __name__ == "__main__":
    folder = Path(sys.argv[1]).resolve()
    (folder / "results" / "results.json").write_text(json.dumps(run(folder)), encoding="utf-8")
