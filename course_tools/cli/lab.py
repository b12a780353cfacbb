"""`course lab`: JupyterLab on this copy of the course."""

import os
from argparse import Namespace

from course_tools.cli.folders import course_root


def run(arguments: Namespace) -> int:
    root = course_root()
    from jupyterlab.labapp import LabApp

    os.chdir(root)
    options = [
        "--LabApp.default_url=/lab/tree/book/00-welcome.ipynb",
        # A lecture hall may have no network, so ask for neither news nor updates.
        "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
        "--LabApp.news_url=None",
        "--LabApp.extension_manager=readonly",
    ]
    if hasattr(os, "geteuid") and os.geteuid() == 0:  # as in most containers
        options.append("--allow-root")
    LabApp.launch_instance([*options, *arguments.others])
    return 0
