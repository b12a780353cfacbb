"""How soon does code in the page answer, and how much of the course runs there?

Run `make book` first. This checks every stub, solution and known wrong answer, and compares what
each cell of a chapter prints with what the book shows.
"""

import tempfile

import numpy as np
from browser import CHROMIUM, ROOT, served
from bs4 import BeautifulSoup
from page_runs import ask, check, data_of, problem_trials, question_trials
from playwright.sync_api import sync_playwright

from course_lib import Table

SITE = ROOT / "_build" / "html"
ROUNDS = 5
# From the click until the result is in the page.
STOPWATCH = """(button) => new Promise((resolve) => {
    const result = button.closest('.course-panel').querySelector('.course-result');
    const start = performance.now();
    button.click();
    const watcher = new MutationObserver(() => resolve(performance.now() - start));
    watcher.observe(result, {childList: true});
})"""


def timed(page, name):
    button = page.locator(".tag_attempt").first.get_by_role("button", name=name)
    return button.evaluate(STOPWATCH)


def visit(page, address):
    page.goto(address)
    page.evaluate("MathJax.startup.promise.then(() => null)")
    page.locator(".course-panel").first.wait_for()
    page.wait_for_timeout(1000)  # the page settles


def a_new_reader(playwright, address):
    """Milliseconds, in a new profile. No editor is opened, so Python gets no head start."""
    with tempfile.TemporaryDirectory() as profile:
        browser = playwright.chromium.launch_persistent_context(profile, executable_path=CHROMIUM)
        page = browser.pages[0]
        visit(page, f"{address}/book/03-projection.html")
        times = {"First Run": timed(page, "Run")}
        visit(page, f"{address}/book/05-ceiling.html")
        times["First Run on a later page"] = timed(page, "Run")
        times["The Check after that"] = timed(page, "Check")
        browser.close()
    return times


def read_only_bytes(page, address):
    visit(page, f"{address}/book/03-projection.html")
    loaded = page.evaluate("performance.getEntriesByType('resource').map((each) => each.toJSON())")
    ours = [each["decodedBodySize"] for each in loaded if "/running/" in each["name"]]
    return sum(ours), sum(each["decodedBodySize"] for each in loaded)


def ready_to_read(browser, address, blocked):
    """Milliseconds until the mathematics is typeset, with the addresses that match blocked."""
    page = browser.new_page()
    page.route(blocked, lambda route: route.abort())
    page.goto(f"{address}/book/03-projection.html")
    elapsed = page.evaluate("MathJax.startup.promise.then(() => performance.now())")
    page.close()
    return elapsed


def sweep(page, name, trials):
    results = [(trial, check(page, trial)) for trial in trials]
    faults = [fault for trial, result in results if (fault := trial.fault_in(result))]
    times = {trial.key: check(page, trial)["ms"] for trial in trials if trial.kind == "solution"}
    median, most = np.quantile(list(times.values()), [0.5, 0.9])
    slow = {key: round(ms) for key, ms in times.items() if ms > 150}
    print(*faults, f"{name} over 150 ms: {slow}", sep="\n")
    return [name, len(times), len(results), len(faults), median, most, max(times.values())]


def compare_with_the_book(page):
    counts = {"run": 0, "print something in the book": 0, "print the same in the page": 0}
    for path in sorted(SITE.glob("book/[0-9]*.html")):
        cells = data_of(path)["cells"]
        book = BeautifulSoup(path.read_text(encoding="utf-8"), "html.parser")
        for cell in (each for each in cells if each["role"] == "code" and each["runs"]):
            result = ask(page, action="run", key=cell["key"], cells=cells)
            shown = book.select_one(f".course-cell-{cell['index']} .stream")
            is_same = shown is not None and shown.get_text().strip() in result["output"]
            counts["run"] += not result.keys() & {"error", "jupyter"}
            counts["print something in the book"] += shown is not None
            counts["print the same in the page"] += is_same
            if result.keys() & {"error", "jupyter"} or (shown and not is_same):
                print(path.stem, cell["index"], result, shown and shown.get_text())
    print("Cells of the chapters that", counts)


def how_much_runs():
    cells = [cell for path in SITE.glob("*/[0-9]*.html") for cell in data_of(path)["cells"]]
    for role in ("attempt", "answer", "exhibit", "code"):
        runs = [cell["runs"] for cell in cells if cell["role"] == role]
        print(f"Cells in the role {role!r} that run in the page: {sum(runs)} of {len(runs)}")


if __name__ == "__main__":
    how_much_runs()
    with served(SITE) as address, sync_playwright() as playwright:
        rounds = [a_new_reader(playwright, address) for _ in range(ROUNDS)]
        times = {name: [each[name] for each in rounds] for name in rounds[0]}
        rows = [[name, np.median(each), float(max(each))] for name, each in times.items()]
        print(Table(["", "median (ms)", "slowest"], rows))
        browser = playwright.chromium.launch(executable_path=CHROMIUM)
        pairs = [
            [ready_to_read(browser, address, blocked) for blocked in ("**/none", "**/running/**")]
            for _ in range(2 * ROUNDS)
        ]
        print("Ready to read, with and without its scripts (ms):", np.median(pairs, axis=0).round())
        page = browser.new_page()
        ours, whole = read_only_bytes(page, address)
        print(f"A page that is only read loads {ours:,} bytes for this, of {whole:,}.")
        rows = [sweep(page, "Problems", list(problem_trials(SITE)))]
        rows.append(sweep(page, "Questions", list(question_trials(SITE))))
        print(Table(["", "count", "tries", "faults", "median (ms)", "90%", "slowest"], rows))
        compare_with_the_book(page)
