import numpy as np
import pytest

from course_lib.checks import close


@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        ([1, 2], np.array([1.0, 2.0])),
        (np.eye(2), [[1, 0], [0, 1]]),
        ([3.0], 3),
        (3, [[3.0]]),
        (0.1 + 0.2, 0.3),
        ([], []),
    ],
)
def test_the_same_numbers_are_close_in_any_container(answer, expected):
    assert close(answer, expected) is True


@pytest.mark.parametrize(
    ("one", "other"),
    [((), (3,)), ((1,), (3,)), ((3, 1), (3,)), ((1, 2), (2,)), ((2,), (3,)), ((0,), ())],
)
def test_equal_numbers_in_another_shape_are_not_close(one, other):
    assert not close(np.ones(one), np.ones(other))
    assert not close(np.ones(other), np.ones(one))


def test_no_numbers_in_two_shapes_are_not_close():
    assert not close(np.ones((0, 2)), np.ones(0))


@pytest.mark.parametrize("answer", [None, np.nan, "one", {"a": 1}, [[1], [1, 1]], print])
def test_what_is_not_a_number_fails_without_raising(answer):
    assert close(answer, 1) is False


def test_one_wrong_entry_is_enough():
    assert not close([1, 2, 3.001], [1, 2, 3])


def test_the_tolerance_is_absolute_near_zero_and_relative_far_from_it():
    assert close(9e-7, 0) and not close(2e-6, 0)
    assert close(1e9 + 900, 1e9) and not close(1e9 + 2000, 1e9)
    assert close(0.09, 0, tolerance=0.1) and not close(0.11, 0, tolerance=0.1)
    assert close(1090, 1000, tolerance=0.1) and not close(1110, 1000, tolerance=0.1)
