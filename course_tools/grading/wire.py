"""Messages between the grader and a student's process: plain data only, as JSON, never pickle."""

import base64
import json
import socket
import time
from collections.abc import Iterator, Sequence, Set, ValuesView
from numbers import Number
from typing import Any

import numpy as np

MAX_BYTES = 32_000_000
HEADER_BYTES = 4  # they hold the size of the rest
PIECE_BYTES = 2**20
NUMBER_TYPES = {"b": "?", "i": "<i8", "u": "<i8", "f": "<f8"}


def send(channel: socket.socket, message: Any) -> None:
    body = encode(message)
    channel.sendall(len(body).to_bytes(HEADER_BYTES) + body)


def receive(channel: socket.socket, deadline: float | None = None) -> Any:
    """Tuples arrive as lists. `deadline` is on the clock `time.monotonic`."""
    size = int.from_bytes(_read(channel, HEADER_BYTES, deadline))
    if size > MAX_BYTES:
        raise ValueError("the message is too large")
    return decode(_read(channel, size, deadline))


def encode(message: Any) -> bytes:
    body = json.dumps(message, default=_plain).encode()
    if len(body) > MAX_BYTES:
        raise ValueError(f"the result is larger than {MAX_BYTES // 10**6} MB")
    return body


def decode(body: bytes | bytearray) -> Any:
    return json.loads(body, object_hook=_array)


def _read(channel: socket.socket, size: int, deadline: float | None) -> bytearray:
    data = bytearray()
    while len(data) < size:
        if deadline is not None:
            left = deadline - time.monotonic()
            if left <= 0:
                raise TimeoutError
            channel.settimeout(left)
        piece = channel.recv(min(size - len(data), PIECE_BYTES))
        if not piece:
            raise EOFError
        data += piece
    return data


def _plain(value: Any) -> Any:
    """Whatever stands for numbers or text crosses: a Fraction, a Series, a generator."""
    if isinstance(value, np.generic) and value.dtype.kind in "biufU":
        return float(value) if value.dtype.kind == "f" else value.item()
    if isinstance(value, range | complex) or hasattr(value, "__array__"):
        array = np.real_if_close(np.asarray(value), tol=1e-9)  # as from np.roots, or an FFT
        if kind := NUMBER_TYPES.get(array.dtype.kind):
            data = base64.b64encode(array.astype(kind).tobytes()).decode()
            return {"__array__": data, "kind": array.dtype.kind, "shape": array.shape}
        if array.dtype.kind in "UO":
            return _as_numbers_if_possible(array)
    elif hasattr(value, "__float__"):
        return float(value)
    elif isinstance(value, Iterator | Set | Sequence | ValuesView) and not isinstance(value, bytes):
        return list(value)
    raise TypeError(f"return numbers, text, arrays or lists of them, not {type(value).__name__}")


def _as_numbers_if_possible(array: np.ndarray) -> Any:
    if array.size and all(isinstance(item, Number) for item in array.flat):
        return array.astype(float)
    return array.tolist()


def _array(fields: dict[str, Any]) -> Any:
    if "__array__" not in fields:
        return fields
    values = np.frombuffer(base64.b64decode(fields["__array__"]), NUMBER_TYPES[fields["kind"]])
    array = values.reshape(fields["shape"]).copy()  # a view of bytes would be read-only
    return array[()] if array.ndim == 0 else array
