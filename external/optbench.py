"""Lets a Python optimizer run under optbench. Keep this file beside your script; it needs NumPy.

    import optbench

    run = optbench.connect()
    w = run.start
    for rows in run.batches(128):
        loss, g = run.gradient(w, rows)
        w -= run.params["lr"] * g
        run.report(w)

When the trial is over, the call that is waiting raises SystemExit.
"""

from __future__ import annotations

import json
import os
import struct
import sys
import time
from collections.abc import Iterator
from typing import Any, BinaryIO, NoReturn

import numpy as np
from numpy.typing import ArrayLike, NDArray

_PROTOCOL = 1
_GRADIENT, _VALUE, _ITERATE, _CONVERGED, _STALLED, _SKIPPED = range(1, 7)
_HEADER = struct.Struct("=IId")
_MAX_REASON_BYTES = 4096


class Run:
    """One trial. Wherever a method takes rows, None means the whole objective."""

    def __init__(self, replies: BinaryIO, requests: BinaryIO) -> None:
        self._replies, self._requests = replies, requests
        trial = json.loads(self._read(struct.unpack("=I", self._read(4))[0]))
        self.dim: int = trial["dim"]
        self.samples: int = trial["samples"]
        """The terms of a finite sum, and 1 for any other problem."""
        self.seed: int = trial["seed"]
        self.params: dict[str, Any] = trial["params"]
        """The suite's keys for this optimizer, with grid and tune resolved."""
        self.budget: dict[str, float] = trial["budget"]
        self.facts: dict[str, float] = trial["facts"]
        """smoothness, strong_convexity and sample_smoothness, where they are known."""
        self._dtype = np.dtype(trial["precision"])
        self.start: NDArray[Any] = self._read_vector()
        """The first iterate, in the problem's precision."""
        self._resumed = time.perf_counter()

    def gradient(self, w: ArrayLike, rows: ArrayLike | None = None) -> tuple[float, NDArray[Any]]:
        """Returns the mean loss over the rows, and its gradient."""
        self._send_point(_GRADIENT, w, rows)
        answer = self._read_loss(), self._read_vector()
        self._resumed = time.perf_counter()
        return answer

    def value(self, w: ArrayLike, rows: ArrayLike | None = None) -> float:
        """Returns the mean loss over the rows."""
        self._send_point(_VALUE, w, rows)
        loss = self._read_loss()
        self._resumed = time.perf_counter()
        return loss

    def report(self, w: ArrayLike) -> None:
        """Ends an iteration at an accepted iterate."""
        self._send_point(_ITERATE, w, None)
        self._read(1)
        self._resumed = time.perf_counter()

    def finish(self, converged: bool, reason: str = "") -> NoReturn:
        """Ends the trial at the last reported iterate, as converged or as stalled."""
        self._end(_CONVERGED if converged else _STALLED, reason)

    def skip(self, reason: str) -> NoReturn:
        """Declines the problem. It must come before any other request."""
        self._end(_SKIPPED, reason)

    def batches(self, size: int) -> Iterator[NDArray[np.int32] | None]:
        """Yields rows without end, in a new order each epoch; or None if size covers all."""
        if size < 1:
            raise ValueError(f"a batch needs at least one row, not {size}")
        random = np.random.default_rng(self.seed)
        while size >= self.samples:
            yield None
        while True:
            order = random.permutation(self.samples).astype(np.int32)
            for first in range(0, self.samples, size):
                yield order[first : first + size]

    def _send_point(self, kind: int, w: ArrayLike, rows: ArrayLike | None) -> None:
        seconds = time.perf_counter() - self._resumed
        point = np.asarray(w, self._dtype)
        if point.size != self.dim:
            raise ValueError(f"w has {point.size} entries, and the problem {self.dim}")
        count, indices = 0, b""
        if rows is not None:
            chosen = np.asarray(rows)
            if chosen.size == 0 or chosen.dtype.kind not in "iu":
                raise ValueError("rows must be one or more whole numbers, or None for all")
            if chosen.dtype != np.int32:  # what does not fit must not wrap around into range
                chosen = chosen.astype(np.int64).clip(-1, 2**31 - 1).astype(np.int32)
            count, indices = chosen.size, chosen.tobytes()
        self._send(_HEADER.pack(kind, count, seconds), point.tobytes(), indices)

    def _end(self, kind: int, reason: str) -> NoReturn:
        text = reason.encode()[:_MAX_REASON_BYTES]
        self._send(_HEADER.pack(kind, len(text), time.perf_counter() - self._resumed), text)
        sys.exit(0)

    def _send(self, *parts: bytes) -> None:
        try:
            self._requests.writelines(parts)
            self._requests.flush()
        except BrokenPipeError:
            sys.exit(0)

    def _read(self, size: int) -> bytes:
        data = self._replies.read(size)
        if len(data) < size:
            sys.exit(0)
        return data

    def _read_loss(self) -> float:
        return float(struct.unpack("=d", self._read(8))[0])

    def _read_vector(self) -> NDArray[Any]:
        return np.frombuffer(self._read(self.dim * self._dtype.itemsize), self._dtype).copy()


def connect() -> Run:
    """Returns the trial for which optbench has started this process."""
    protocol = os.environ.get("OPTBENCH_PROTOCOL")
    if protocol is None:
        sys.exit(f"let optbench start this: optbench run SUITE --program NAME='python3 {sys.argv[0]}'")
    if protocol != str(_PROTOCOL):
        sys.exit(f"optbench speaks protocol {protocol}; `optbench client` writes a client that does")
    return Run(open(3, "rb", 1 << 16), open(4, "wb", 1 << 16))
