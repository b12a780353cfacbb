"""`course pdf`: the whole book, printed by Chromium."""

import os
import subprocess
import tempfile
from argparse import Namespace

from course_tools.cli.book import build
from course_tools.cli.folders import course_root, find_chromium


def run(arguments: Namespace) -> int:
    if not (browser := find_chromium()):
        raise ValueError("this needs Chromium, Chrome or Edge: install one, or name it in CHROMIUM")
    site = build(course_root(), strict=False)
    pdf = site.parent / "course.pdf"
    pdf.unlink(missing_ok=True)
    options = ["--headless", "--no-pdf-header-footer", "--generate-pdf-document-outline"]
    options += ["--disable-background-networking", "--disable-component-update", "--no-first-run"]
    options += ["--force-device-scale-factor=2", "--virtual-time-budget=60000"]
    if hasattr(os, "geteuid") and os.geteuid() == 0:  # Chromium will not start as root otherwise
        options.append("--no-sandbox")
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as profile:
        options += [f"--user-data-dir={profile}", f"--print-to-pdf={pdf}"]
        page = (site / "print" / "index.html").as_uri()
        result = subprocess.run([browser, *options, page], capture_output=True, errors="replace")
    if not pdf.exists():
        raise ValueError(f"Chromium wrote no PDF: {result.stderr[-500:]}")
    print(f"The PDF is {pdf}")
    return 0
