"""Grade a whole class, one submission to a core."""

import os
from collections.abc import Generator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import ExitStack
from pathlib import Path
from queue import SimpleQueue

from course_lib._internal.answers import SECONDS
from course_tools.grading.assignments import Assignment
from course_tools.grading.grades import Grade
from course_tools.grading.marking import mark
from course_tools.grading.sandbox import Nursery
from course_tools.grading.submissions import Submission

MOST_WORKERS = 8


def grade_all(
    submissions: Sequence[Submission],
    assignments: Sequence[Assignment],
    *,
    mode: str = "sandbox",
    private: Sequence[Path] = (),
    seconds: float = SECONDS,
) -> Generator[Grade, None, None]:
    """Each grade as it is finished. Closing the iterator ends every process."""
    if not submissions:
        return
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    workers = max(min(cores or 1, len(submissions), MOST_WORKERS), 1)
    idle: SimpleQueue[Nursery] = SimpleQueue()

    def work(submission: Submission) -> Grade:
        nursery = idle.get()
        try:
            return mark(submission, assignments, nursery, seconds)
        finally:
            idle.put(nursery)

    with ThreadPoolExecutor(workers) as pool, ExitStack() as cleanup:
        for _ in range(workers):
            nursery = Nursery(mode, private)
            cleanup.callback(nursery.close)
            nursery.start()
            idle.put(nursery)
        cleanup.callback(pool.shutdown, wait=False, cancel_futures=True)
        for future in as_completed([pool.submit(work, each) for each in submissions]):
            yield future.result()
