import socket
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from course_tools.grading import wire


@pytest.fixture
def ends():
    sender, receiver = socket.socketpair()
    with sender, receiver:
        sender.settimeout(10)
        receiver.settimeout(10)
        yield sender, receiver


def carried(ends, value):
    wire.send(ends[0], value)
    return wire.receive(ends[1])


@pytest.mark.parametrize(
    ("sent", "received"),
    [
        ({"a": (1, "Zoë", None)}, {"a": [1, "Zoë", None]}),
        (np.float32(0.5), 0.5),
        (np.longdouble(0.5), 0.5),
        (np.int64(2**60 + 1), 2**60 + 1),
        (np.uint8(3), 3),
        (np.True_, True),
        (np.array(["a", "b"]), ["a", "b"]),
        (np.array([1, None]), [1, None]),
        (np.array(2.5), np.float64(2.5)),
    ],
)
def test_plain_data_arrives_with_its_value_and_kind(ends, sent, received):
    result = carried(ends, sent)
    assert (result, type(result)) == (received, type(received))


@pytest.mark.parametrize(
    "array",
    [
        np.arange(6).reshape(2, 3).T,
        np.array([0.1, np.nan, -np.inf]),
        np.eye(2) > 0,
        np.ones((0, 3)),
    ],
)
def test_an_array_arrives_exactly_and_can_be_written_to(ends, array):
    result = carried(ends, array)
    np.testing.assert_array_equal(result, array)
    assert result.dtype.kind == array.dtype.kind
    assert result.flags.writeable


def test_a_range_arrives_as_an_array(ends):
    assert carried(ends, range(3)).tolist() == [0, 1, 2]


@pytest.mark.parametrize("value", [print, object(), np.array([1j]), np.complex64(1j)])
def test_anything_else_is_refused_by_the_name_of_its_type(ends, value):
    with pytest.raises(TypeError, match=f"not {type(value).__name__}"):
        wire.send(ends[0], value)


def test_messages_that_arrive_in_pieces_stay_whole_and_apart(ends):
    messages = ["x" * 3_000_001, "y" * 1_000_003, "short"]
    with ThreadPoolExecutor(1) as pool:
        for message in messages:
            pool.submit(wire.send, ends[0], message)
        assert [wire.receive(ends[1]) == message for message in messages] == [True] * 3


def test_a_result_may_take_32_megabytes(ends):
    largest = "x" * (32_000_000 - len('""'))
    with ThreadPoolExecutor(1) as pool:
        pool.submit(wire.send, ends[0], largest)
        assert len(wire.receive(ends[1])) == len(largest)
    with pytest.raises(ValueError, match="larger than 32 MB"):
        wire.send(ends[0], largest + "x")


def test_a_message_over_the_limit_is_not_received(ends, monkeypatch):
    for length in (8, 9):  # JSON adds two quotation marks
        wire.send(ends[0], "x" * length)
    monkeypatch.setattr(wire, "MAX_BYTES", 10)
    assert wire.receive(ends[1]) == "x" * 8
    with pytest.raises(ValueError, match="too large"):
        wire.receive(ends[1])


def test_a_closed_channel_ends_the_wait(ends):
    ends[0].close()
    with pytest.raises(EOFError):
        wire.receive(ends[1])
