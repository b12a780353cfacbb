"""`course mark DIR`: a page, on this computer only, for marking the written answers."""

import json
import secrets
import signal
import threading
import webbrowser
from argparse import Namespace
from contextlib import suppress
from functools import partial
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

from course_tools.cli.folders import solutions_folder
from course_tools.cli.grade import report
from course_tools.grading.assignments import read_assignments
from course_tools.grading.term.desk import Desk
from course_tools.grading.term.folder import open_folder
from course_tools.grading.term.results import Term
from course_tools.pages import page_bytes

MAX_REQUEST = 100_000
POLICY = (
    "default-src 'none'; img-src data:; style-src 'unsafe-inline'; connect-src 'self'; "
    "script-src 'nonce-{}'"
)


def run(arguments: Namespace) -> int:
    assignments = read_assignments(arguments.solutions or solutions_folder())
    desk = Desk(Term(open_folder(arguments.folder)), assignments)
    if not desk.piles:
        print(f"There are no written answers in {arguments.folder}")
        return 0
    server, address = make_server(desk)
    print(f"Mark at {address}\nMarks are saved as you give them. Ctrl+C stops.", flush=True)
    if not arguments.no_browser:
        threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with server, suppress(KeyboardInterrupt):
        server.serve_forever()
    report(open_folder(arguments.folder))
    return 0


def make_server(desk: Desk) -> tuple[ThreadingHTTPServer, str]:
    """The address holds a secret, so that no other user or web page can read or give marks."""
    secret = secrets.token_urlsafe(16)
    server = ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, desk, secret))
    return server, f"http://127.0.0.1:{server.server_port}/{secret}/"


class Handler(BaseHTTPRequestHandler):
    def __init__(self, desk: Desk, secret: str, *args: Any) -> None:
        self.desk, self.secret = desk, secret
        super().__init__(*args)

    def do_GET(self) -> None:
        _, secret, *route = self.path.split("/")
        if not secrets.compare_digest(secret.encode(), self.secret.encode()):
            self._send(404, "text/plain", b"Use the address that `course mark` printed.")
        elif route == [""]:
            page = page_bytes("marking.html", piles=self.desk.overview(), nonce=self.secret)
            self._send(200, "text/html", page)
        else:
            try:
                self._send(200, "application/json", json.dumps(self._reply(route)).encode())
            except (ValueError, TypeError, LookupError, OSError) as error:
                self._send(400, "text/plain", str(error).encode(errors="replace"))

    do_POST = do_GET

    def _reply(self, route: list[str]) -> Any:
        pile, place = map(int, route)
        if self.command == "GET":
            return self.desk.answer(pile, place)
        if not 0 < (size := int(self.headers["Content-Length"])) <= MAX_REQUEST:
            raise ValueError("the comment is too long")
        mark = json.loads(self.rfile.read(size))
        return self.desk.give(pile, place, mark["points"], str(mark["comment"]))

    def _send(self, status: int, kind: str, body: bytes) -> None:
        self.send_response(status)
        self.send_header("Content-Type", f"{kind}; charset=utf-8")
        self.send_header("Content-Security-Policy", POLICY.format(self.secret))
        self.send_header("Cache-Control", "no-store")
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, format: str, *args: Any) -> None:
        """A line for every mark would bury the address."""
