"""`course book`: build the site, and serve it on request."""

import errno
import os
import shutil
from argparse import Namespace
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

from course_tools.cli.folders import course_root


def run(arguments: Namespace) -> int:
    if arguments.port is not None and not 0 <= arguments.port <= 65535:
        raise ValueError(f"--port must be from 0 to 65535, not {arguments.port}")
    site = build(course_root(), strict=arguments.strict)
    print(f"The book is in {site}")
    if arguments.serve:
        with make_server(site, arguments.port) as server:
            print(f"Read it at http://127.0.0.1:{server.server_port}/ (Ctrl+C stops)", flush=True)
            server.serve_forever()
    return 0


def build(root: Path, *, strict: bool) -> Path:
    from jupyter_book.config import get_final_config
    from jupyter_book.sphinx import build_sphinx

    from course_tools.site.migration import with_moved_extensions

    overrides = {
        "external_toc_path": (root / "_toc.yml").as_posix(),
        "latex_individualpages": False,
    }
    config, _ = get_final_config(
        user_yaml=root / "_config.yml", cli_config=dict(overrides), validate=False
    )
    site = root / "_build" / "html"
    status = build_sphinx(
        root,
        site,
        noconfig=True,
        path_config=root / "_config.yml",
        confoverrides=overrides | {"extensions": with_moved_extensions(config["extensions"])},
        warningiserror=strict,
        keep_going=True,
        quiet=True,
        jobs=min(os.cpu_count() or 1, 4),
    )
    if status == 1:  # Sphinx would remember the pages as done, and not warn about them again
        shutil.rmtree(root / "_build" / ".doctrees")
    if status:
        raise ValueError("the book did not build; the messages above say why")
    return site


class QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, format: str, *args: Any) -> None:
        """A line for every font would bury the address."""


class Server(ThreadingHTTPServer):
    allow_reuse_address = os.name != "nt"  # on Windows it would share a port that is taken


def make_server(site: Path, port: int | None) -> Server:
    handler = partial(QuietHandler, directory=str(site))
    try:
        return Server(("127.0.0.1", 8000 if port is None else port), handler)
    except OSError as error:
        if error.errno != errno.EADDRINUSE:
            raise
        if port is not None:
            raise ValueError(f"port {port} is taken; choose another with --port") from None
        return Server(("127.0.0.1", 0), handler)
