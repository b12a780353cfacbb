"""Written answers: finding them in a notebook, and marking them in Chromium."""

import base64
import io
import threading
import urllib.error
import urllib.request

import pytest
from axe_playwright_python.sync_playwright import Axe
from handed_in import cells_of, notebook
from matplotlib.figure import Figure
from platform_files import JANE, canvas_download
from playwright.sync_api import expect
from small_assignment import LATER, needs_fork, small_assignment

from course_tools.cli.mark import make_server
from course_tools.grading.notebooks import read_cells
from course_tools.grading.term.desk import Desk
from course_tools.grading.term.journal import Journal
from course_tools.grading.term.results import Term
from course_tools.grading.written import written_answer

pytestmark = needs_fork

OWN = ("markdown", "Because.")


@pytest.mark.parametrize(
    ("change", "found"),
    [
        (lambda cells: cells, []),
        (lambda cells: [*cells, ("code", "scratch = 1")], []),
        (lambda cells: [OWN, *cells], []),  # such as their name, at the top
        (lambda cells: [*cells[:-2], OWN, *cells[-2:]], ["Because."]),
        (lambda cells: [*cells[:-3], OWN, *cells[-2:]], ["Because."]),
        (lambda cells: [*cells[:-4], OWN], ["Because."]),
        (lambda cells: [*cells, OWN], ["Because."]),
        (lambda cells: [*cells[:-2], ("code", "# Because."), *cells[-2:]], ["# Because."]),
        (lambda cells: [*cells[:-4], ("markdown", f"{cells[-4][1]}\nBecause.")], ["Because."]),
    ],
)
def test_an_answer_is_found_wherever_it_was_put(tmp_path, change, found):
    assignment = small_assignment(tmp_path, LATER)
    cells = read_cells("a.ipynb", notebook(change(cells_of(assignment))).encode())
    answer = written_answer(cells, assignment, assignment.questions[4])
    assert [cell.source for cell in answer] == found


def with_pictures(lecturer, text):
    figure, stream = Figure(figsize=(3, 2)), io.BytesIO()
    figure.add_subplot().plot([1, 3, 2])
    figure.savefig(stream, format="png")
    picture = {"image/png": base64.b64encode(stream.getvalue()).decode()}
    drawing = '<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9" onload="alert(1)"/>'
    outputs = [{"data": picture}, {"text": ["0.", "25"]}, {"data": {"image/svg+xml": [drawing]}}, 7]
    cells = cells_of(lecturer.assignment)
    cells[-2:-2] = [
        {"cell_type": "markdown", "source": text, "attachments": {"a.png": picture}},
        {"cell_type": "code", "source": "plot()", "outputs": outputs},
    ]
    return notebook(cells)


@pytest.fixture
def serve(lecturer):
    servers = []

    def serve():
        server, address = make_server(Desk(Term(Journal(lecturer.term)), [lecturer.assignment]))
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        servers.append(server)
        return server, address

    yield serve
    for server in servers:
        server.shutdown()
        server.server_close()


def test_the_lecturer_marks_by_keyboard_and_each_mark_is_saved_at_once(lecturer, serve, open_tab):
    names = ["ana", "bo", "cy"]
    files = {f"{name}.ipynb": with_pictures(lecturer, f"<img src=x> {name}") for name in names}
    lecturer.grade(files | {"di.ipynb": lecturer.work()})
    server, address = serve()
    page = (tab := open_tab()).page
    page.goto(address)

    def read(place):
        expect(page.locator("#place")).to_have_text(f"Answer {place} of 3")
        return page.locator("#answer p").inner_text().removeprefix("<img src=x> ")

    first = read(1)
    page.wait_for_function("() => [...document.images].every(image => image.naturalWidth)")
    assert page.locator("#answer img").count() == 3
    expect(page.locator("#rubric")).to_contain_text("says <because>")
    assert Axe().run(page).violations_count == 0
    page.keyboard.press("9")
    expect(page.locator("#status")).to_contain_text("from 0 to 3")
    page.keyboard.press("3")
    second = read(2)
    page.keyboard.type("cOnly 1 <b>reason</b>.")
    page.keyboard.press("Escape")
    page.keyboard.type("p1.5\n")
    third = read(3)
    expect(page.locator("#status")).to_have_text("Saved.")
    assert tab.errors == []

    lecturer.run("report", lecturer.term)
    assert lecturer.marks() == {first: "14", second: "12.5", third: "", "di": "11"}
    [row] = [row for row in lecturer.rows() if row["student"] == second]
    assert "Only 1 <b>reason</b>." in lecturer.page(row["feedback"]).get_text()

    server.shutdown()
    server.server_close()
    page.keyboard.press("2")
    expect(page.locator("#status")).to_contain_text("Not saved")
    page = open_tab().page
    page.goto(serve()[1])
    assert read(3) == third  # it opens where the marking stopped


def test_a_mark_follows_its_answer_into_a_resubmission_and_no_further(lecturer):
    def hand_in(when, **answers):
        lecturer.grade({"ana.ipynb": lecturer.work(**answers)}, "--handed-in", f"2027-01-0{when}")
        return lecturer.marks()["ana"]

    hand_in(1, q5="Because.", q2="")
    Desk(Term(Journal(lecturer.term)), [lecturer.assignment]).give(0, 0, 2, "")
    assert hand_in(2, q5="Because.") == "13"
    assert hand_in(3, q5="For another reason.") == ""


def test_the_page_answers_only_at_its_secret_address(lecturer, serve):
    lecturer.grade({"ana.ipynb": lecturer.work(q5="Because.")})
    server, address = serve()
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    assert b"Because." in direct.open(f"{address}0/0").read()
    for path, mark in [("", None), ("guess/0/0", None), ("guess/0/0", b'{"points": 3}')]:
        with pytest.raises(urllib.error.HTTPError, match="404"):
            direct.open(f"http://127.0.0.1:{server.server_port}/{path}", mark)


def test_marks_that_were_given_blind_stay_when_the_names_arrive(lecturer):
    work = {JANE: {"hw.ipynb": lecturer.work(q5="Because.")}}
    blind = canvas_download(work, anonymous=True)
    lecturer.grade({name.replace("4711", "9001"): content for name, content in blind.items()})
    Desk(Term(Journal(lecturer.term)), [lecturer.assignment]).give(0, 0, 2, "")
    lecturer.grade(canvas_download(work))
    assert lecturer.marks() == {"doejane (4711)": "13"}
