"""Lets a Python optimizer or model run under optbench. Keep this file beside your script.

An optimizer asks for gradients and reports its iterates:

    run = optbench.connect()
    w = run.start
    for rows in run.batches(128):
        loss, g = run.gradient(w, rows)
        w -= run.params["lr"] * g
        run.report(w)

A model is a function that returns a TorchProblem, a JaxProblem or a NumpyProblem:

    def problem(width=64):
        train, test = optbench.load("mnist")
        model = lambda: nn.Sequential(nn.Linear(784, width), nn.ReLU(), nn.Linear(width, 10))
        return optbench.TorchProblem(model, nn.functional.cross_entropy, train, test)

    optbench.serve(problem, optbench.torch_optim)

When a trial is over, the call that is waiting raises SystemExit. This file needs NumPy, and imports
PyTorch or JAX only for those who use them. Its parts are optimizers, problems, the pipes, and the list of
loaded code.
"""

from __future__ import annotations

import abc
import contextlib
import faulthandler
import fnmatch
import functools
import gc
import importlib.machinery
import inspect
import io
import itertools
import json
import math
import mmap
import os
import pickle
import random
import re
import signal
import socket
import struct
import sys
import time
import zlib
from collections.abc import Callable, Iterator, Mapping
from time import perf_counter
from types import FunctionType, ModuleType
from typing import Any, NamedTuple, NoReturn

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

Vector = NDArray[Any]
Rows = NDArray[np.int32]


def connect() -> Run:
    """Returns the one trial for which optbench has started this process."""
    wire = _Wire()
    message = wire.read_json()
    if "do" in message:
        sys.exit("the suite wants a problem of this program, which needs optbench.serve(problem)")
    return Run(wire, message, None)


def serve(
    problem: Callable[..., Problem] | None = None, optimizer: Callable[[Run], object] | None = None
) -> NoReturn:
    """Serves trial after trial. problem gets the suite's keys as arguments, and optimizer gets a Run."""
    wire = _Wire()
    wire.imports.settle()
    server = _Server(wire, problem)
    while True:
        message = wire.read_json()
        if "do" in message:
            server.answer(message)
        elif optimizer is None:
            sys.exit("the suite wants an optimizer of this program, which needs optbench.serve(optimizer=…)")
        else:
            _seed_all(message["seed"])  # so that no trial depends on those before it
            with contextlib.suppress(_TrialOver):
                optimizer(Run(wire, message, server))
                sys.exit("the optimizer returned before the trial was over; to end one, call run.finish")


# Optimizers


class Tensor(NamedTuple):
    """A named part of a problem's vector. Its shape has the outputs first, as in PyTorch."""

    name: str
    role: str
    """One of matrix, kernel, embedding, output, bias, gain and vector."""
    shape: tuple[int, ...]
    offset: int
    outputs_last: bool

    def of(self, vector: Vector) -> Vector:
        """Returns the tensor's part of a vector, as a view of its shape."""
        part = vector[self.offset : self.offset + math.prod(self.shape)]
        if self.outputs_last:
            return np.moveaxis(part.reshape(*self.shape[1:], self.shape[0]), -1, 0)
        return part.reshape(self.shape)


class Prox(NamedTuple):
    """The nonsmooth term h of an objective f + h: l1 times the sum of |w|, within lower <= w <= upper."""

    l1: float
    lower: Vector
    upper: Vector
    """Both are as long as w, and infinite on an open side."""
    bounded: bool

    def __call__(self, u: Vector, step: float) -> Vector:
        """Returns the v that minimizes h(v) + |v - u|^2 / (2 step)."""
        if threshold := float(step * self.l1):
            u = u - np.clip(u, -threshold, threshold)
        return np.clip(u, self.lower, self.upper) if self.bounded else u

    def value(self, w: Vector) -> float:
        """Returns h(w) within the box."""
        return self.l1 * float(np.abs(w).sum())


class Run:
    """One trial. Wherever a method takes rows, None means the whole objective."""

    def __init__(self, wire: _Wire, trial: dict[str, Any], server: _Server | None) -> None:
        self.dim: int = trial["dim"]
        self.samples: int = trial["samples"]
        """The terms of a finite sum, and 1 for any other problem."""
        self.seed: int = trial["seed"]
        self.params: dict[str, Any] = trial["params"]
        """The suite's keys for this optimizer, with grid and tune resolved."""
        self.budget: dict[str, float] = trial["budget"]
        self.facts: dict[str, float] = trial["facts"]
        """smoothness, strong_convexity and sample_smoothness, where they are known."""
        self.tensors = [Tensor(**t | {"shape": tuple(t["shape"])}) for t in trial["tensors"]]
        self.start: Vector = wire.read_array(self.dim, trial["precision"])
        """A copy of the first iterate, in the problem's precision."""
        self._w, self._point, self._g = wire.share(self.dim, trial["precision"])

        self._wire, self._server = wire, server
        self._draw_keys: list[str] = trial["draw_keys"]
        self._streams = itertools.count()
        self._drawn: Rows | None = None  # the last batch, which needs no check
        self._home = server.problem if server and trial["resident"] else None
        self._ledger = _Ledger(self._home)
        self._parameters: list[Any] = []
        self._g_views: list[Any] = []
        self._begun, self._unreported = server is None, 0
        self._prox: Prox | None = None
        if server:
            wire.put(_STAYING)
        wire.resume()

    @property
    def w(self) -> Vector:
        """An iterate in memory that optbench shares, so it passes with no copy. Change it in place."""
        return self._w

    @w.setter
    def w(self, w: Vector) -> None:
        _refuse_another("w", self._w, w)

    @property
    def g(self) -> Vector:
        """A gradient in shared memory, like w."""
        return self._g

    @g.setter
    def g(self, g: Vector) -> None:
        _refuse_another("g", self._g, g)

    @property
    def options(self) -> dict[str, Any]:
        """The suite's keys without batch, clip, schedule and the like, which fit and steps read."""
        return {key: value for key, value in self.params.items() if key not in self._draw_keys}

    def prox(self) -> Prox:
        """Returns the problem's l1 term and bounds, which gradient and value leave out.

        By asking before any other request, an optimizer promises to minimize their sum with the loss, and
        to report only points within the bounds. One that does not ask is skipped on such a problem.
        """
        if self._prox is None:
            self._wire.pause()
            self._wire.send(_PROX)
            l1, count = self._wire.read_array(2, np.float64).tolist()
            lower, upper = (
                self._wire.read_array(self.dim, self.w.dtype)
                if count
                else np.broadcast_to(self.w.dtype.type(side), self.dim)
                for side in (-np.inf, np.inf)
            )
            self._prox = Prox(l1, lower, upper, count > 0)
            self._wire.resume()
        return self._prox

    def gradient(
        self, w: ArrayLike, rows: ArrayLike | None = None, out: Vector | None = None
    ) -> tuple[float, Vector]:
        """Returns the mean loss over the rows, and its gradient: in out, or else in a new array."""
        loss = self._evaluate(_GRADIENT, w, rows)
        if out is None:
            out = self.g.copy()
        elif out is not self.g:
            np.copyto(out, self.g)
        self._resume()
        return loss, out

    def value(self, w: ArrayLike, rows: ArrayLike | None = None) -> float:
        """Returns the mean loss over the rows."""
        loss = self._evaluate(_VALUE, w, rows)
        self._resume()
        return loss

    def report(self, w: ArrayLike | None = None) -> None:
        """Ends an iteration at an accepted iterate: w, or else where run.w or the parameters stand."""
        self._begin()
        self._ledger.end_turn(self._wire)
        self._wire.pause()
        self._wire.send(_ITERATE + (_IN_ITERATE if w is None else self._place(w)))
        self._await_turn()

    def finish(self, converged: bool, reason: str = "") -> NoReturn:
        """Ends the trial as converged or as stalled. Leave run.w and the parameters as last reported."""
        self._begin()
        self._ledger.end_turn(self._wire)
        self._end(_CONVERGED if converged else _STALLED, reason)

    def skip(self, reason: str) -> NoReturn:
        """Declines the problem. It must come before any other request but prox."""
        self._end(_SKIPPED, reason)

    def batches(self, size: int, sampling: str = "shuffled") -> Iterator[Rows | None]:
        """Yields, without end, the rows that the built-in methods draw; or None if size covers all."""
        return (rows for rows, _ in self._draw({"batch": int(size), "sampling": sampling}))

    def steps(self) -> Iterator[tuple[Rows | None, float]]:
        """Yields each iteration's rows and the factor on its step size, by the suite's keys."""
        return self._draw({key: value for key, value in self.params.items() if key in self._draw_keys})

    def clip(self, g: Vector) -> None:
        """Scales a gradient down to the norm that the suite's key clip gives, if it is longer."""
        if (limit := self.params.get("clip")) and (norm := float(np.linalg.norm(g))) > limit:
            g *= limit / norm

    def parameters(self, *roles: str) -> list[Any]:
        """Returns the PyTorch tensors of these roles, or all. An optimizer changes them in place."""
        import torch

        if not self._parameters and isinstance(self._home, TorchProblem):
            self._parameters = self._home._lend(self.w)
        elif not self._parameters:
            self._parameters = [torch.nn.Parameter(torch.from_numpy(t.of(self.w))) for t in self.tensors]
            self._g_views = [torch.from_numpy(t.of(self.g)) for t in self.tensors]
        return [p for p, t in zip(self._parameters, self.tensors) if not roles or t.role in roles]

    def backward(self, rows: ArrayLike | None = None) -> Any:
        """Sets each parameter's grad to that of the mean loss over the rows, and returns the loss."""
        if not self._parameters:
            self.parameters()
        if isinstance(self._home, TorchProblem):
            return self._at_home(True, self._home._backward, self._checked(rows))
        loss = self._evaluate(_GRADIENT, self.w, rows)
        for parameter, g in zip(self._parameters, self._g_views):
            parameter.grad = g
        self._resume()
        return loss

    def fit(self, *optimizers: Any) -> NoReturn:
        """Steps PyTorch optimizers to the trial's end, with the suite's batch, schedule and clip."""
        import torch

        groups = [(group, group.get("lr")) for optimizer in optimizers for group in optimizer.param_groups]
        limit = self.params.get("clip")
        for rows, factor in self.steps():
            self.backward(rows)
            if limit:
                gradients = [p.grad for p in self._parameters if p.grad is not None]
                norm = torch.stack([torch.linalg.vector_norm(g) for g in gradients]).norm()
                torch._foreach_mul_(gradients, (limit / norm).clamp(max=1))
            for group, lr in groups:
                if lr is not None:
                    group["lr"] = lr * factor
            for optimizer in optimizers:
                optimizer.step()
            self._report_soon()
        raise AssertionError("steps never end")

    def fit_optax(self, optimizer: Any) -> NoReturn:
        """Is fit for an optax optimizer. The schedule scales its updates."""
        import jax
        import optax

        _allow_float64(self.w.dtype == np.float64)
        if limit := self.params.get("clip"):
            optimizer = optax.chain(optax.clip_by_global_norm(limit), optimizer)

        def step(tree: Any, state: Any, g: Any, factor: float) -> tuple[Any, Any]:
            updates, state = optimizer.update(g, state, tree)
            return jax.tree.map(lambda w, u: w + factor * u, tree, updates), state

        def views(vector: Vector) -> dict[str, Vector]:  # JAX has the outputs last
            return {t.name: np.moveaxis(t.of(vector), 0, -1) for t in self.tensors}

        home = self._home if isinstance(self._home, JaxProblem) else None
        update, w, g = jax.jit(step), views(self.w), views(self.g)
        tree = home._lend(self.w) if home else jax.tree.map(jax.numpy.array, w)
        state = optimizer.init(tree)
        # This compiles before the clock starts: twice, since the state's types may settle in a step.
        jax.block_until_ready(update(*update(tree, state, tree, 1.0), tree, 1.0))
        for rows, factor in self.steps():
            if home:
                self._at_home(True, home._backward, rows)
                tree, state = update(tree, state, home._own_gradient, factor)
                home._own = tree
            else:
                self.gradient(self.w, rows, self.g)
                tree, state = update(tree, state, g, factor)
                jax.block_until_ready(tree)
                began = perf_counter()
                jax.tree.map(np.copyto, w, tree)
                self._wire.discount(perf_counter() - began)
            self._report_soon()
        raise AssertionError("steps never end")

    def _report_soon(self) -> None:
        """Is report, in fewer turns: with the next request for a gradient, or when optbench wants a look."""
        if not self._home:
            self._unreported = _AFTER_ITERATE
        elif not self._ledger.run_on():
            self.report()

    def _begin(self) -> None:
        """Starts the clock, at the first request. All before it was set-up."""
        if not self._begun:
            self._begun = True
            self._wire.send(_READY)
            self._await_turn()

    def _await_turn(self) -> None:
        """Waits for the next iteration. Meanwhile optbench may measure a problem in this process."""
        while (turn := self._wire.read(1)) not in (_PROCEED, _PROCEED_UNTIL):
            if turn == _STOP or not self._server:
                raise _TrialOver
            self._server.answer(self._wire.read_json())
        self._ledger.begin_turn(
            _MARK.unpack(self._wire.read(_MARK.size)) if turn == _PROCEED_UNTIL else (0,) * 4
        )
        self._wire.resume()

    def _resume(self) -> None:
        if not self._home:
            self._wire.resume()

    def _evaluate(self, kind: int, w: ArrayLike, rows: ArrayLike | None) -> float:
        """Leaves the program's own time paused, unless the problem is its own too."""
        self._begin()
        if self._home:
            point = self.w if self._place(w) == _IN_ITERATE else self._point
            work = functools.partial(self._home._evaluate, point, self.g if kind == _GRADIENT else None)
            loss = self._at_home(kind == _GRADIENT, work, self._checked(rows))
            self._home._rest()
            return float(loss)
        self._wire.pause()
        chosen = self._checked(rows)
        body = b"" if chosen is None else chosen.tobytes()
        self._wire.send(kind + self._place(w) + self._unreported, len(body) // 4, body)
        if self._unreported:
            self._unreported = 0
            self._await_turn()
        return float(_NUMBER.unpack(self._wire.read(8))[0])

    def _at_home(self, gradient: bool, work: Callable[[Rows | None, int], Any], rows: Rows | None) -> Any:
        self._begin()
        return self._ledger.count(gradient, self.samples if rows is None else rows.size, work, rows)

    def _place(self, w: ArrayLike) -> int:
        if w is self.w:
            return _IN_ITERATE
        point = np.asarray(w)
        if point.size != self.dim:
            raise ValueError(f"w has {point.size} entries, and the problem {self.dim}")
        self._point[:] = point.reshape(-1)
        return _IN_POINT

    def _checked(self, rows: ArrayLike | None) -> Rows | None:
        if rows is None:
            return None
        if rows is self._drawn:
            return self._drawn
        chosen = np.asarray(rows)
        if chosen.size == 0 or chosen.dtype.kind not in "iu":
            raise ValueError("rows must be one or more whole numbers, or None for all")
        if chosen.min() < 0 or chosen.max() >= self.samples:
            raise ValueError(f"rows run from 0 to {self.samples - 1}, not {chosen.min()} to {chosen.max()}")
        return chosen.astype(np.int32, copy=False).reshape(-1)

    def _draw(self, keys: dict[str, Any]) -> Iterator[tuple[Rows | None, float]]:
        request, wire = json.dumps({"stream": next(self._streams), "keys": keys}).encode(), self._wire
        while True:
            self._begin()
            wire.pause()
            wire.send(_DRAWS, len(request), request)
            sizes = wire.read_array(wire.read_count(), np.uint32).tolist()
            factors = wire.read_array(len(sizes), np.float64).tolist()
            rows = wire.read_array(sum(sizes), np.int32)
            wire.resume()
            for size, end, factor in zip(sizes, itertools.accumulate(sizes), factors):
                self._drawn = rows[end - size : end] if size else None
                yield self._drawn, factor

    def _end(self, kind: int, reason: str) -> NoReturn:
        text = reason.encode()[:_MAX_TEXT_BYTES]
        self._wire.pause()
        self._wire.send(kind, len(text), text)
        if self._server:
            raise _TrialOver
        self._wire.leave()


def torch_optim(run: Run) -> NoReturn:
    """Runs the optimizer of torch.optim that the suite's key method names, with the other keys.

    Muon takes the hidden matrices, and leaves the rest to AdamW, whose keys start with adamw_.
    """
    import torch

    options = run.options
    if not hasattr(torch.optim, method := options.pop("method", "")):
        sys.exit(f"the key method must name an optimizer of torch.optim, such as AdamW, and not {method!r}")
    if method != "Muon":
        run.fit(getattr(torch.optim, method)(run.parameters(), **options))
    if not (matrices := run.parameters("matrix")):
        run.skip("Muon needs a hidden matrix, and the problem has none")
    adamw = {key[len("adamw_") :]: options.pop(key) for key in list(options) if key.startswith("adamw_")}
    rest = run.parameters(*set(_ROLES) - {"matrix"})
    run.fit(torch.optim.Muon(matrices, **options), *[torch.optim.AdamW(rest, **adamw)] if rest else [])


def _refuse_another(name: str, shared: Vector, assigned: Vector) -> None:
    """Lets through run.w -= step, which assigns the same array. optbench would not see any other."""
    if assigned is not shared:
        raise AttributeError(f"run.{name} is shared memory, so change it in place: run.{name}[:] = ...")


class _TrialOver(SystemExit):
    pass


class _Ledger:
    """Counts and times what an optimizer does on a problem in its own process, for optbench."""

    _LONGEST_TURN = 0.1  # seconds, so that optbench can show progress and tell a hang
    _STRIDE = 31  # a prime, so that it meets every phase of an optimizer's cycle

    def __init__(self, problem: Problem | None) -> None:
        self._problem = problem
        self._iteration = -1
        self._calls = self._gradients = self._values = 0

    def begin_turn(self, until: tuple[int, ...]) -> None:
        self._until, self._turn_began = until, perf_counter()
        self._before = self._calls, self._gradients, self._values, self._iteration + 1
        self._loss = self._cold = self._watched = self._gradient_seconds = self._value_seconds = 0.0
        self._begin_iteration()

    def _begin_iteration(self) -> None:
        """Reading the loss and splitting the time make a device wait, so only some iterations are watched."""
        self._iteration += 1
        # This is the number of iterations for which it stands, or 0.
        self._watching = 1 if self._iteration < 4 else self._STRIDE * (self._iteration % self._STRIDE == 0)
        if self._watching:
            self._began = self._now()

    def _end_iteration(self) -> None:
        if self._watching:
            self._watched += self._watching * (self._now() - self._began)

    def _now(self) -> float:
        if self._problem:
            self._problem._wait()
        return perf_counter()

    def count(
        self, gradient: bool, size: int, work: Callable[[Rows | None, int], Any], rows: Rows | None
    ) -> Any:
        assert self._problem
        self._calls += 1
        self._gradients += size * gradient
        self._values += size * (not gradient)
        cold = self._problem._is_cold("own gradient" if gradient else "own value", size)
        if not (cold or self._watching):
            return work(rows, self._iteration)
        began = self._now()
        loss = work(rows, self._iteration)
        seconds = self._now() - began
        self._cold += seconds * cold
        if self._watching:
            self._loss += 0 * float(loss)
            self._gradient_seconds += self._watching * seconds * gradient
            self._value_seconds += self._watching * seconds * (not gradient)
        return loss

    def run_on(self) -> bool:
        """Goes to the next iteration within this turn, unless optbench wants a look at this one."""
        iterations, gradients, calls, work = self._until
        if (
            self._iteration + 1 >= iterations
            or self._gradients >= gradients
            or self._calls >= calls
            or self._gradients + self._values >= work
            or math.isnan(self._loss)
            or perf_counter() - self._turn_began > self._LONGEST_TURN
        ):
            return False
        self._end_iteration()
        self._begin_iteration()
        return True

    def end_turn(self, wire: _Wire) -> None:
        if self._problem:
            self._end_iteration()
            now = self._calls, self._gradients, self._values, self._iteration
            counts = (count - before for count, before in zip(now, self._before))
            times = self._cold, self._watched, self._gradient_seconds, self._value_seconds
            wire.put(_WORK, 0, _WORK_DONE.pack(*counts, self._loss, *times))


# Problems


class Metric(NamedTuple):
    """A problem's own metric. measure gets the model and the test set's batches, and returns a number."""

    measure: Callable[[Any, Iterator[Any]], Any]
    higher_is_better: bool


def load(data: str, **keys: Any) -> tuple[tuple[Vector, Vector], tuple[Vector, Vector] | None]:
    """Reads data as a bundled problem with these keys would. Call it within the problem's function.

    It returns (features, labels) for training, and the same or None for testing. Features are a float64
    row for each sample. Labels are classes from 0, or numbers with regression=True.
    """
    return _load(json.dumps({"data": os.fspath(data), **keys}))


@functools.lru_cache(2)
def _load(request: str) -> tuple[tuple[Vector, Vector], tuple[Vector, Vector] | None]:
    if not (wire := _Server.opening):
        raise RuntimeError("call optbench.load within the function that optbench.serve is given as problem")
    wire.send(_DATA, len(request), request.encode())
    shape = wire.read_json()

    def read(count: int) -> tuple[Vector, Vector]:
        rows = wire.read_array(count * (shape["features"] + 1), np.float64).reshape(count, -1)
        return rows[:, :-1], rows[:, -1].astype(np.int64 if shape["classes"] else np.float64)

    return read(shape["train_rows"]), read(shape["test_rows"]) if shape["test_rows"] else None


_ROLES = "matrix", "kernel", "embedding", "output", "bias", "gain", "vector"
_MEASURED_ROWS = 500
_BOX_KEYS = {"lower", "upper"}


class _Part(NamedTuple):
    """Some samples of a tuple of arrays, or of a Dataset."""

    data: Any
    chosen: Vector | None = None  # None for all

    def size(self) -> int:
        if self.chosen is not None:
            return len(self.chosen)
        if self.data is None:
            return 0
        sizes = set(map(len, self.data if isinstance(self.data, tuple) else [self.data]))
        if len(sizes) != 1 or 0 in sizes:
            raise ValueError(f"the arrays of a data set need one length above 0, and have {sorted(sizes)}")
        return sizes.pop()

    def places(self, rows: Rows) -> Vector:
        return rows if self.chosen is None else self.chosen[rows]

    def pieces(self, rows: Rows | None, most: int) -> Iterator[tuple[int, Vector | slice]]:
        """Yields the size of each piece, and its place in the data."""
        places = self.chosen if rows is None else self.places(rows)
        size = self.size() if places is None else len(places)
        for first in range(0, size, most):
            last = min(size, first + most)
            yield last - first, slice(first, last) if places is None else places[first:last]


class Problem(abc.ABC):
    """What the three kinds of problem share. A loss is the mean over its batch.

    validation: rows for tuning to score on. By default it cuts some off the training rows.
    metrics: further columns of the trace, by name.
    roles: corrections to the tensors' roles, by patterns of their names, as in {"head.*": "output"}.
    facts: what is proved, of convex, smoothness, strong_convexity, sample_smoothness and optimum.
    chunk: the most rows that go through the model at once.
    """

    _asynchronous = False
    _device = ""
    _precision = ""
    _has_accuracy = _couples_rows = False
    _curvature: tuple[str, ...] = ()  # the calls of that sort which it answers

    def __init__(
        self,
        train: Any,
        test: Any,
        *,
        validation: Any = None,
        metrics: Mapping[str, Metric] | None = None,
        roles: Mapping[str, str] | None = None,
        facts: Mapping[str, float] | None = None,
        chunk: int = 8192,
    ) -> None:
        if train is None and (test is not None or validation is not None):
            raise ValueError("a problem with test or validation rows needs training rows too")
        self._given = self._data = train, test, validation
        self._metrics, self._roles, self._facts = dict(metrics or {}), dict(roles or {}), dict(facts or {})
        self._chunk = chunk
        self._warm: set[tuple[str, int]] = set()
        self._lent = False  # its own parameters are with an optimizer in this process
        self._tensors: list[Tensor] = []
        self._state_before: Any = None
        self._copying = 0.0  # seconds spent in copying to and from the shared vectors, which is transport

    # What each kind provides. A batch is None where there are no data.

    @abc.abstractmethod
    def _set_up(self, precision: str | None) -> None:
        """Converts the data, and sets _precision; to the model's own if it is None."""

    @abc.abstractmethod
    def _create(self, seed: int) -> list[tuple[str, str, tuple[int, ...], bool]]:
        """Makes a new model. Returns each tensor's name, a hint at its role, its shape and outputs_last."""

    @abc.abstractmethod
    def _store(self, w: Vector) -> None:
        """Writes the model's own parameters."""

    @abc.abstractmethod
    def _enter(self, w: Vector | None, training: bool, draw: int) -> Any:
        """Puts the model at w, or at its own parameters, seeds its random numbers, and returns it."""

    @abc.abstractmethod
    def _batch(self, data: Any, places: Vector | slice) -> Any: ...

    @abc.abstractmethod
    def _gradient(self, batch: Any, g: Vector) -> float: ...

    @abc.abstractmethod
    def _score(self, batch: Any, accuracy: bool) -> tuple[float, float]: ...

    @abc.abstractmethod
    def _hessian_times(self, batch: Any, directions: Vector) -> Vector:
        """Multiplies each row of directions by the Hessian."""

    def _hessian(self, batch: Any) -> Vector:
        identity = np.eye(self._dim(), dtype=self._precision)
        return np.vstack(
            [self._hessian_times(batch, identity[i : i + 32]) for i in range(0, len(identity), 32)]
        )

    def _state(self) -> Any:
        """Returns a copy of the running statistics."""
        return None

    def _set_state(self, state: Any) -> None:
        return None

    def _wait(self) -> None:
        """Returns when the device is idle."""
        return

    def _rest(self) -> None:
        """Hands lent parameters back to their optimizer, after a measurement elsewhere."""
        return

    def _without_gradients(self) -> Any:
        return contextlib.nullcontext()

    # What they share.

    def _open(self, precision: str | None, validation: float) -> dict[str, Any]:
        self._set_up(precision)
        train, test, held_out = self._data
        self._train, self._test = _Part(train), _Part(test)
        if validation and held_out is not None:
            self._test = _Part(held_out)
        elif validation and train is not None:
            order = np.random.RandomState(0).permutation(self._train.size())  # a stream that never changes
            if (cut := max(1, round(validation * len(order)))) == len(order):
                raise ValueError(f"tuning needs validation rows, and there are only {cut} for training")
            self._train, self._test = _Part(train, np.sort(order[cut:])), _Part(train, np.sort(order[:cut]))
        self._tensors = []
        self._start(0)
        subset = self._train.chosen is not None
        return {
            "precision": self._precision,
            "tensors": [tensor._asdict() for tensor in self._tensors],
            "samples": self._train.size(),
            "test_metrics": ["test_loss", "test_accuracy"][
                : (1 + self._has_accuracy) * bool(self._test.size())
            ],
            "metrics": [
                {"name": n, "higher_is_better": m.higher_is_better} for n, m in self._metrics.items()
            ],
            "facts": {
                k: np.asarray(v).item() for k, v in self._facts.items() if k != "optimum" or not subset
            },
            "calls": [*self._curvature, *["squares"] * (train is not None and not self._couples_rows)],
            "device": self._device,
            "asynchronous": self._asynchronous,
        }

    def _dim(self) -> int:
        return sum(math.prod(tensor.shape) for tensor in self._tensors)

    def _start(self, seed: int) -> None:
        self._seed, self._learning, self._lent = seed, -1, False
        _seed_all(seed)
        found = self._create(seed)
        roles = {name: _guess_role(hint, len(shape)) for name, hint, shape, _ in found}
        matrices = [name for name, role in roles.items() if role == "matrix"]
        has_output = "output" in roles.values() or any(hint.startswith("tied Emb") for _, hint, _, _ in found)
        if matrices and self._train.data is not None and not has_output:
            roles[matrices[-1]] = "output"
        for pattern, role in self._roles.items():
            if not (names := [name for name in roles if fnmatch.fnmatchcase(name, pattern)]):
                raise ValueError(f"no tensor's name matches {pattern!r}; they are {', '.join(roles)}")
            roles |= dict.fromkeys(names, role)
        offsets = itertools.accumulate((math.prod(shape) for _, _, shape, _ in found), initial=0)
        tensors = [Tensor(n, roles[n], s or (1,), at, last) for (n, _, s, last), at in zip(found, offsets)]
        if self._tensors and tensors != self._tensors:
            raise ValueError(f"the model of seed {seed} has other tensors than that of seed 0")
        self._tensors = tensors

    def _prepare(self, w: Vector | None, iteration: int | None, learns: bool) -> Any:
        """Readies one evaluation, which is a measurement if it belongs to no iteration.

        All evaluations of an iteration share their random numbers, so that a line search sees one function.
        Only its last gradient leaves a mark on the running statistics.
        """
        draw = zlib.crc32(struct.pack("=qq", self._seed, -1 if iteration is None else iteration))
        model = self._enter(w, iteration is not None, draw)
        if learns and iteration == self._learning:
            self._set_state(self._state_before)
        elif learns and iteration is not None:
            self._learning, self._state_before = iteration, self._state()
        return model

    @contextlib.contextmanager
    def _looking(self, w: Vector, iteration: int | None) -> Iterator[Any]:
        """Readies evaluations that leave no mark."""
        state = self._state()
        yield self._prepare(w, iteration, False)
        self._set_state(state)

    def _batches(self, part: _Part, rows: Rows | None, most: int) -> Iterator[tuple[float, Any]]:
        """Yields each piece of a batch, with its share of the whole."""
        if self._train.data is None:
            yield 1.0, None
            return
        total = part.size() if rows is None else len(rows)
        for size, places in part.pieces(rows, most):
            yield size / total, self._batch(part.data, places)

    def _training(self, rows: Rows | None, iteration: int | None) -> Iterator[tuple[float, Any]]:
        most = min(self._chunk, _MEASURED_ROWS) if iteration is None else self._chunk
        return self._batches(self._train, rows, most)

    def _testing(self) -> Iterator[tuple[float, Any]]:
        if self._test.data is not None:
            yield from self._batches(self._test, None, min(self._chunk, _MEASURED_ROWS))

    def _evaluate(self, w: Vector, g: Vector | None, rows: Rows | None, iteration: int | None) -> float:
        """Returns the mean loss, and writes its gradient into g if that is given."""
        if g is None:
            with self._looking(w, iteration):
                return sum(s * self._score(batch, False)[0] for s, batch in self._training(rows, iteration))
        self._prepare(w, iteration, True)
        loss, total = 0.0, None
        for share, batch in self._training(rows, iteration):
            loss += share * self._gradient(batch, g)
            if share < 1:
                total = share * g.astype(np.float64) + (0 if total is None else total)
        if total is not None:
            g[:] = total
        return loss

    def _test_score(self, level: float = 0) -> tuple[float, float]:
        """Returns the test loss and accuracy, or gives up with NaN once the accuracy is below a level."""
        rows, loss, wrong = self._test.size(), 0.0, 0.0
        for share, batch in self._testing():
            piece_loss, accuracy = self._score(batch, self._has_accuracy)
            loss += share * piece_loss
            wrong += round((1 - accuracy) * share * rows, 3)  # so that 97 of 100 comes to 0.97
            if wrong > (1 - level) * rows + 0.5:
                return math.nan, math.nan
        return loss, (rows - wrong) / rows

    def _per_sample(self, rows: Rows, like: Vector, reduce: Callable[[Vector], Any]) -> list[float]:
        g, found = np.empty_like(like), []
        for _, batch in self._batches(self._train, rows, 1):
            self._gradient(batch, g)
            found.append(float(reduce(g)))
        return found

    def _is_cold(self, call: str, rows: int) -> bool:
        """Tells the first call of its shape, which may have compiled code or timed kernels."""
        cold = (call, rows) not in self._warm
        self._warm.add((call, rows))
        return cold


def _seed_python(seed: int) -> None:
    random.seed(seed)
    np.random.seed(seed % 2**32)


def _seed_all(seed: int) -> None:
    _seed_python(seed)
    if torch := sys.modules.get("torch"):
        torch.manual_seed(seed)


def _guess_role(hint: str, axes: int) -> str:
    hint = hint.lower()
    if axes >= 2 and "embed" in hint:
        return "embedding"
    if axes >= 2:
        return "kernel" if axes > 2 else "output" if re.search(r"\b(lm_)?head\b|logits", hint) else "matrix"
    if re.search(r"(bias|beta|offset)[^.]*$|\bb\d*$", hint):
        return "bias"
    return "gain" if re.search("norm|scale|gain|gamma", hint) else "vector"


class TorchProblem(Problem):
    """The mean of loss(module(*inputs), target).

    model is a function that builds the module. It is called for each trial, after PyTorch is seeded. Data
    are a tuple of tensors or arrays, with the targets last, or a Dataset of such tuples. See Problem for
    the options.
    """

    def __init__(
        self,
        model: Callable[[], Any],
        loss: Callable[[Any, Any], Any],
        train: Any,
        test: Any = None,
        *,
        device: Any = "cpu",
        **options: Any,
    ) -> None:
        import torch

        if isinstance(model, torch.nn.Module):
            raise TypeError("give a function that builds the module, so that each seed has its own start")
        super().__init__(train, test, **options)
        self._torch: Any = torch
        self._build, self._loss, self._where = model, loss, torch.device(device)
        if self._where.type != "cpu":
            self._backend = torch.get_device_module(self._where)
            name = getattr(self._backend, "get_device_name", str)(self._where)
            self._device, self._asynchronous = name, True

    def _set_up(self, precision: str | None) -> None:
        torch = self._torch
        if precision is None:
            wide = any(p.dtype == torch.float64 for p in self._build().parameters())
            precision = "float64" if wide else "float32"
        if precision != self._precision:
            self._precision, self._dtype = precision, getattr(torch, precision)
            self._data = self._moved(self._given[0]), self._moved(self._given[1]), self._moved(self._given[2])

    def _moved(self, data: Any) -> Any:
        if type(data) is self._torch.utils.data.TensorDataset:
            data = data.tensors
        if not isinstance(data, tuple):
            return data
        tensors = map(self._torch.as_tensor, data)
        return tuple(t.to(self._where, self._dtype if t.is_floating_point() else None) for t in tensors)

    def _create(self, seed: int) -> list[tuple[str, str, tuple[int, ...], bool]]:
        torch = self._torch
        self._model: Any = None  # the last model's memory is freed first
        self._own: list[Any] = []
        self._parameters: list[Any] = []
        self._at: Vector | None = None  # where the parameters stand, unless in their own memory
        model = self._build().to(self._where, self._dtype)
        modules = list((model if model.training else model.train()).modules())
        self._model, self._is_training = model, True
        self._trained = [m for m in modules if m.training]  # the builder may have frozen some
        self._statistics = [b for m in self._trained if hasattr(m, "running_mean") for b in m.buffers(False)]
        self._couples_rows = any(isinstance(m, torch.nn.modules.batchnorm._BatchNorm) for m in self._trained)
        if not self._tensors:
            self._probe()
        named = {name: p for name, p in model.named_parameters() if p.requires_grad}
        self._parameters = list(named.values())
        for changing in self._parameters + self._statistics:
            if hasattr(changing, "_optbench_used"):
                raise ValueError("the function must build a new module each time, or a copy.deepcopy of one")
            changing._optbench_used = True
        self._views: dict[int, tuple[Vector, list[Any]]] = {}
        self._shapes = [p.shape for p in self._parameters]
        owners: dict[Any, list[str]] = {}
        for module in modules:
            for p in module.parameters(False):
                owners.setdefault(p, []).append(type(module).__name__)
        hints = {p: " ".join(["tied"] * (len(kinds) > 1) + kinds) for p, kinds in owners.items()}
        return [(name, f"{hints[p]} {name}", tuple(p.shape), False) for name, p in named.items()]

    def _probe(self) -> None:
        """Runs the model once, to learn whether its targets are classes, and which curvature it has."""
        if any(map(self._torch.nn.parameter.is_lazy, self._model.parameters())):
            raise ValueError(
                "the model has lazy layers; run a batch through it in the function that builds it"
            )
        self._set_mode(False)
        torch, batch = self._torch, next(self._batches(self._train, None, 2))[1]
        with torch.no_grad():
            output, calls = self._run_layers(batch)
        self._has_accuracy = self._predicted(output, batch[-1]) is not None
        self._curvature = ("hessian", "hessian_product", "gauss_newton_product")[
            : 2 + torch.is_tensor(output)
        ]
        in_layers = [id(p) for layer, a, _ in calls if a.ndim == 2 for p in layer.parameters()]
        dense = in_layers == [id(p) for p in self._model.parameters() if p.requires_grad]
        softmax = self._loss is torch.nn.functional.cross_entropy or isinstance(
            self._loss, torch.nn.CrossEntropyLoss
        )
        if dense and softmax and self._has_accuracy and output.ndim == 2:
            self._curvature += ("factors",)

    def _predicted(self, output: Any, target: Any) -> Any:
        """Finds the axis of the classes: the last, or else the second, as cross_entropy has it."""
        if self._torch.is_tensor(output) and self._torch.is_tensor(target) and not target.is_floating_point():
            if output.shape[:-1] == target.shape and output.shape[-1] > 1:
                return output.argmax(-1)
            if (
                output.ndim > 2
                and output.shape[:1] + output.shape[2:] == target.shape
                and output.shape[1] > 1
            ):
                return output.argmax(1)
        return None

    def _set_mode(self, training: bool) -> None:
        if training != self._is_training:
            self._is_training = training
            for module in self._trained:
                module.training = training

    def _views_of(self, vector: Vector) -> list[Any]:
        if id(vector) not in self._views:
            if len(self._views) > 4:
                self._views.clear()
            parts = self._torch.from_numpy(vector).split([shape.numel() for shape in self._shapes])
            self._views[id(vector)] = vector, [p.view(shape) for p, shape in zip(parts, self._shapes)]
        return self._views[id(vector)][1]

    def _move_to(self, w: Vector | None) -> None:
        """On the CPU the parameters become views of w. Their own memory is set aside, and kept as it is."""
        if w is self._at and (w is None or not self._device):
            return
        if self._at is None:
            self._own = [p.data for p in self._parameters]
        began = perf_counter()
        places = self._own if w is None else [view.to(self._where) for view in self._views_of(w)]
        self._copying += perf_counter() - began
        for parameter, place in zip(self._parameters, places):
            parameter.data = place
        self._at = w

    def _rest(self) -> None:
        if self._lent:
            self._move_to(None)

    def _without_gradients(self) -> Any:
        return self._torch.no_grad()

    def _store(self, w: Vector) -> None:
        self._move_to(None)
        for view, parameter in zip(self._views_of(w), self._parameters):
            view.copy_(parameter.data)

    def _lend(self, w: Vector) -> list[Any]:
        self._move_to(None)
        for view, parameter in zip(self._views_of(w), self._parameters):
            parameter.data.copy_(view)
        self._lent = True
        return list(self._parameters)

    def _enter(self, w: Vector | None, training: bool, draw: int) -> Any:
        self._move_to(w)
        self._set_mode(training)
        self._torch.default_generator.manual_seed(draw)
        if self._device:
            getattr(self._backend, "manual_seed_all", self._backend.manual_seed)(draw)
        if not isinstance(self._train.data, tuple):
            _seed_python(draw)  # a Dataset's augmentation may draw from these
        return self._model

    def _state(self) -> Any:
        return [statistic.clone() for statistic in self._statistics]

    def _set_state(self, state: Any) -> None:
        for statistic, kept in zip(self._statistics, state):
            statistic.copy_(kept)

    def _wait(self) -> None:
        if self._device:
            self._backend.synchronize(*[] if self._where.index is None else [self._where])

    def _batch(self, data: Any, places: Vector | slice) -> Any:
        if not isinstance(data, tuple):
            rows = range(places.start, places.stop) if isinstance(places, slice) else places.tolist()
            return self._moved(tuple(self._torch.utils.data.default_collate([data[row] for row in rows])))
        if isinstance(places, slice):
            return [tensor[places].clone() for tensor in data]  # a model may work in place
        index = self._torch.from_numpy(places)
        if self._device:
            index = index.to(self._where, non_blocking=True)
        return [tensor.index_select(0, index) for tensor in data]

    def _batch_loss(self, batch: Any) -> Any:
        return self._loss(self._model(*batch[:-1]), batch[-1])

    def _backward(self, rows: Rows | None, iteration: int) -> Any:
        self._prepare(None, iteration, True)
        for parameter in self._parameters:
            parameter.grad = None
        if rows is not None and len(rows) <= self._chunk:  # the usual case, in which microseconds count
            loss = self._batch_loss(self._batch(self._train.data, self._train.places(rows)))
            loss.backward()
            return loss.detach()
        total = 0
        for share, batch in self._training(rows, iteration):
            loss = share * self._batch_loss(batch)
            loss.backward()
            total += loss.detach()
        return total

    def _gradient(self, batch: Any, g: Vector) -> float:
        loss = self._batch_loss(batch)
        parts = self._torch.autograd.grad(loss, self._parameters, materialize_grads=True)
        self._wait()
        began = perf_counter()
        for view, part in zip(self._views_of(g), parts):
            view.copy_(part.to_dense())
        self._copying += perf_counter() - began
        return float(loss.detach())

    def _score(self, batch: Any, accuracy: bool) -> tuple[float, float]:
        with self._torch.no_grad():
            output, target = self._model(*batch[:-1]), batch[-1]
            loss = float(self._loss(output, target))
            if not accuracy:
                return loss, 1
            counted = target >= 0  # negative targets are padding
            return loss, int((self._predicted(output, target) == target).sum()) / max(1, int(counted.sum()))

    def _flat_gradient(self, output: Any, weights: Any = None) -> Any:
        """Differentiates by the parameters, so that the result can be differentiated again."""
        grad = self._torch.autograd.grad
        parts = grad(output, self._parameters, weights, create_graph=True, materialize_grads=True)
        return self._torch.cat([part.reshape(-1) for part in parts])

    def _hessian_times(self, batch: Any, directions: Vector) -> Vector:
        torch, g = self._torch, self._flat_gradient(self._batch_loss(batch))
        v, many = torch.from_numpy(directions).to(self._where), len(directions) > 1
        parts = torch.autograd.grad(
            g, self._parameters, v if many else v[0], allow_unused=True, is_grads_batched=many
        )
        products = np.zeros_like(directions)
        for tensor, part in zip(self._tensors, parts):
            if part is not None:
                products[:, tensor.offset :][:, : math.prod(tensor.shape)] = part.reshape(len(v), -1).numpy(
                    force=True
                )
        return products

    def _gauss_newton_times(self, batch: Any, v: Vector) -> Vector:
        """JᵀHJv. Jᵀu is linear in u, so its derivative by u gives Jv."""
        grad, output = self._torch.autograd.grad, self._model(*batch[:-1])
        u, fixed = self._torch.zeros_like(output, requires_grad=True), output.detach().requires_grad_()
        jv = grad(self._flat_gradient(output, u), u, self._torch.from_numpy(v).to(self._where))
        hjv = grad(grad(self._loss(fixed, batch[-1]), fixed, create_graph=True), fixed, jv)
        return np.asarray(self._flat_gradient(output, hjv).numpy(force=True))

    def _run_layers(self, batch: Any) -> tuple[Any, list[tuple[Any, Any, Any]]]:
        """Returns the output, and each call of a linear layer with its input and its weighted sums."""
        calls = []

        def note(layer: Any, inputs: Any, sums: Any) -> Any:
            calls.append((layer, inputs[0], sums))
            return sums.clone()  # an activation may work in place

        layers = [m for m in self._model.modules() if type(m) is self._torch.nn.Linear]
        with contextlib.ExitStack() as hooks:
            for layer in layers:
                hooks.enter_context(layer.register_forward_hook(note))
            return self._model(*batch[:-1]), sorted(calls, key=lambda call: layers.index(call[0]))

    def _factors(self, batch: Any, labels: Any) -> Vector:
        """K-FAC's A and S for each layer, with labels from a generator, or else in expectation."""
        torch, (logits, calls) = self._torch, self._run_layers(batch)
        p = logits.detach().softmax(1)
        classes = torch.eye(p.shape[1], dtype=p.dtype, device=p.device)
        if labels:
            errors = [p - classes[torch.multinomial(p.cpu().nan_to_num(1.0), 1, generator=labels)[:, 0]]]
        else:
            errors = [p[:, c, None].sqrt() * (p - label) for c, label in enumerate(classes)]
        deltas = [torch.autograd.grad(logits, [sums for *_, sums in calls], e, True) for e in errors]
        factors = []
        for (layer, a, _), of_layer in zip(calls, zip(*deltas)):
            a = torch.nn.functional.pad(a.detach(), (0, int(layer.bias is not None)), value=1)
            factors += [a.T @ a, sum(delta.T @ delta for delta in of_layer)]
        return np.asarray(torch.cat([factor.reshape(-1) / len(p) for factor in factors]).cpu())


class JaxProblem(Problem):
    """A function of a pytree: loss(params), or with data loss(params, batch, key).

    init(key) returns the start. Data are a tuple of arrays, and so is a batch. key is for dropout, and is
    None when the model is only measured. accuracy(params, batch) is the share that it gets right.

    With stateful=True, for batch norm, init returns (params, state), loss takes state as a last argument
    and returns (loss, state), and accuracy and the metrics get (params, state). See Problem for the options.
    """

    _asynchronous = True
    _curvature = "hessian", "hessian_product"

    def __init__(
        self,
        init: Callable[[Any], Any],
        loss: Callable[..., Any],
        train: tuple[Any, ...] | None = None,
        test: tuple[Any, ...] | None = None,
        *,
        accuracy: Callable[[Any, Any], Any] | None = None,
        stateful: bool = False,
        **options: Any,
    ) -> None:
        import jax
        from jax.flatten_util import ravel_pytree

        super().__init__(train, test, **options)
        self._jax: Any = jax
        self._init, self._couples_rows, self._has_accuracy = init, stateful, accuracy is not None
        self._running: Any = None
        if (device := jax.devices()[0]).platform != "cpu":
            self._device = device.device_kind

        def objective(params: Any, batch: Any, draw: Any, state: Any) -> tuple[Any, Any]:
            key = None if draw is None else jax.random.key(draw)
            arguments = (params,) if train is None else (params, batch, key)
            return loss(*arguments, state) if stateful else (loss(*arguments), None)

        def hessian_times(directions: Any, params: Any, *others: Any) -> Any:
            w, unravel = ravel_pytree(params)
            gradient = jax.grad(lambda w: objective(unravel(w), *others)[0])
            return jax.vmap(lambda v: jax.jvp(gradient, (w,), (v,))[1])(directions)

        self._objective, self._second = jax.jit(objective), jax.jit(hessian_times)
        self._first = jax.jit(jax.value_and_grad(objective, has_aux=True))
        self._accuracy = jax.jit(accuracy) if accuracy else None
        self._take = jax.jit(lambda data, rows: tuple(array[rows] for array in data))

    def _set_up(self, precision: str | None) -> None:
        jax = self._jax
        _allow_float64(precision == "float64")
        if precision is None:
            leaves = jax.tree.leaves(jax.eval_shape(self._init, jax.random.key(0)))
            precision = "float64" if any(leaf.dtype == np.float64 for leaf in leaves) else "float32"
        if precision != self._precision:
            self._precision = precision
            self._data = jax.tree.map(self._converted, self._given)

    def _converted(self, array: Any) -> Any:
        floating = np.asarray(array).dtype.kind == "f"
        return self._jax.numpy.array(array, self._precision if floating else None)

    def _create(self, seed: int) -> list[tuple[str, str, tuple[int, ...], bool]]:
        jax = self._jax
        start = jax.tree.map(self._converted, self._init(jax.random.key(seed)))
        self._own, self._running = start if self._couples_rows else (start, None)
        self._own_gradient = None
        leaves, self._structure = jax.tree_util.tree_flatten_with_path(self._own)
        self._shapes, found = [leaf.shape for _, leaf in leaves], []
        for path, leaf in leaves:
            name = ".".join(re.findall(r"\w+", jax.tree_util.keystr(path))) or "w"
            last = leaf.ndim > 1 and _guess_role(name, leaf.ndim) != "embedding"
            found.append((name, name, leaf.shape[-1:] + leaf.shape[:-1] if last else leaf.shape, last))
        return found

    def _tree(self, w: Vector) -> Any:
        parts = (
            w[t.offset :][: math.prod(shape)].reshape(shape) for t, shape in zip(self._tensors, self._shapes)
        )
        return self._structure.unflatten(parts)

    def _write(self, w: Vector, tree: Any) -> None:
        self._jax.tree.map(np.copyto, self._tree(w), tree)

    def _store(self, w: Vector) -> None:
        self._write(w, self._own)

    def _lend(self, w: Vector) -> Any:
        self._own, self._lent = self._jax.tree.map(self._jax.numpy.array, self._tree(w)), True
        return self._own

    def _enter(self, w: Vector | None, training: bool, draw: int) -> Any:
        self._params = self._own if w is None else self._jax.device_put(self._tree(w))
        self._draw = np.uint32(draw) if training else None
        return self._model()

    def _model(self) -> Any:
        return (self._params, self._running) if self._couples_rows else self._params

    def _state(self) -> Any:
        return self._running

    def _set_state(self, state: Any) -> None:
        self._running = state

    def _wait(self) -> None:
        self._jax.block_until_ready((self._own, self._own_gradient, self._running))

    def _batch(self, data: Any, places: Vector | slice) -> Any:
        rows = np.arange(places.start, places.stop) if isinstance(places, slice) else places
        return self._take(data, rows.astype(np.int32, copy=False))

    def _differentiate(self, batch: Any) -> tuple[Any, Any]:
        (loss, state), g = self._first(self._params, batch, self._draw, self._running)
        if self._draw is not None:
            self._running = state
        return loss, g

    def _backward(self, rows: Rows | None, iteration: int) -> Any:
        self._prepare(None, iteration, True)
        total: Any = None
        for share, batch in self._training(rows, iteration):
            piece = self._differentiate(batch)
            if share < 1:
                piece = self._jax.tree.map(lambda x, share=share: share * x, piece)
            total = piece if total is None else self._jax.tree.map(self._jax.numpy.add, total, piece)
        loss, self._own_gradient = total
        return loss

    def _gradient(self, batch: Any, g: Vector) -> float:
        loss, tree = self._jax.block_until_ready(self._differentiate(batch))
        began = perf_counter()
        self._write(g, tree)
        self._copying += perf_counter() - began
        return float(loss)

    def _score(self, batch: Any, accuracy: bool) -> tuple[float, float]:
        loss = float(self._objective(self._params, batch, self._draw, self._running)[0])
        return loss, float(self._accuracy(self._model(), batch)) if accuracy and self._accuracy else 1

    def _hessian_times(self, batch: Any, directions: Vector) -> Vector:
        return np.asarray(self._second(directions, self._params, batch, self._draw, self._running))


def _allow_float64(needed: bool) -> None:
    """Gives JAX float64 where a trial needs it, and otherwise the script's own choice."""
    jax: Any = sys.modules["jax"]
    chosen = _JAX_AS_GIVEN.setdefault("x64", jax.config.jax_enable_x64)
    jax.config.update("jax_enable_x64", chosen or needed)


_JAX_AS_GIVEN: dict[str, bool] = {}


class NumpyProblem(Problem):
    """A function with its gradient: gradient(w), or with data gradient(w, batch), returns (loss, g).

    start(generator) returns w: an array, or a dictionary of them. g has the same form. Data are a tuple of
    arrays, and so is a batch. hessian and accuracy take the arguments of gradient, and the Hessian is that
    of the flattened w. See Problem for the options.
    """

    def __init__(
        self,
        start: Callable[[np.random.Generator], Any],
        gradient: Callable[..., tuple[Any, Any]],
        train: tuple[Any, ...] | None = None,
        test: tuple[Any, ...] | None = None,
        *,
        hessian: Callable[..., Any] | None = None,
        accuracy: Callable[..., Any] | None = None,
        **options: Any,
    ) -> None:
        super().__init__(train, test, **options)
        self._last_hessian = b"", np.empty(0)
        self._init, self._first, self._second, self._accuracy = start, gradient, hessian, accuracy
        self._curvature, self._has_accuracy = (
            ("hessian", "hessian_product") if hessian else (),
            accuracy is not None,
        )

    def _parts(self, w: Any) -> dict[str, Vector]:
        return {str(name): np.asarray(x) for name, x in (w if isinstance(w, Mapping) else {"w": w}).items()}

    def _set_up(self, precision: str | None) -> None:
        parts = self._parts(self._init(np.random.default_rng(0))).values()
        self._precision = precision or ("float32" if all(x.dtype == np.float32 for x in parts) else "float64")

    def _create(self, seed: int) -> list[tuple[str, str, tuple[int, ...], bool]]:
        self._own = self._init(np.random.default_rng(seed))
        self._shapes = [x.shape for x in self._parts(self._own).values()]
        return [(name, name, shape, False) for name, shape in zip(self._parts(self._own), self._shapes)]

    def _write(self, w: Vector, value: Any) -> None:
        parts = self._parts(value)
        for tensor, shape in zip(self._tensors, self._shapes):
            if parts[tensor.name].shape != shape:
                raise ValueError(
                    f"{tensor.name} has the shape {shape}, and its gradient {parts[tensor.name].shape}"
                )
            tensor.of(w)[:] = parts[tensor.name]

    def _store(self, w: Vector) -> None:
        self._write(w, self._own)

    def _enter(self, w: Vector | None, training: bool, draw: int) -> Any:
        assert w is not None
        fixed = w.view()
        fixed.flags.writeable = False  # it may be the optimizer's own iterate
        parts = [tensor.of(fixed).reshape(shape) for tensor, shape in zip(self._tensors, self._shapes)]
        self._w = dict(zip(self._own, parts)) if isinstance(self._own, Mapping) else parts[0]
        np.random.seed(draw)
        return self._w

    def _batch(self, data: Any, places: Vector | slice) -> Any:
        return tuple(array[places] for array in data)

    def _call(self, function: Callable[..., Any], batch: Any) -> Any:
        return function(self._w) if batch is None else function(self._w, batch)

    def _gradient(self, batch: Any, g: Vector) -> float:
        loss, value = self._call(self._first, batch)
        self._write(g, value)
        return float(loss)

    def _score(self, batch: Any, accuracy: bool) -> tuple[float, float]:
        loss = float(self._call(self._first, batch)[0])
        return loss, float(self._call(self._accuracy, batch)) if accuracy and self._accuracy else 1

    def _hessian(self, batch: Any) -> Vector:
        assert self._second
        return np.asarray(self._call(self._second, batch))

    def _hessian_times(self, batch: Any, directions: Vector) -> Vector:
        if (at := pickle.dumps((self._w, batch))) != self._last_hessian[0]:  # a solve has many products
            self._last_hessian = at, self._hessian(batch)
        return directions @ self._last_hessian[1]


class _Server:
    """Answers optbench's calls, and keeps the last few problems, so that their data are loaded once."""

    opening: _Wire | None = None  # set while a problem's function runs

    def __init__(self, wire: _Wire, build: Callable[..., Problem] | None) -> None:
        self._wire, self._build = wire, build
        self._problems = functools.lru_cache(8)(self._new_problem)

    def _new_problem(self, params: str) -> Problem:
        if self._build is None:
            sys.exit("the suite wants a problem of this program, which needs optbench.serve(problem)")
        _seed_all(0)  # generated data must be the same in every process
        _Server.opening = self._wire
        problem: object = self._build(**json.loads(params))
        _Server.opening = None
        if not isinstance(problem, Problem):
            sys.exit(f"the problem's function returned {type(problem).__name__}, and no optbench.Problem")
        return problem

    def _owns_bounds(self) -> bool:
        """The keys lower and upper are a box, which optbench keeps, unless the problem's function names one."""
        return self._build is not None and bool(_BOX_KEYS & inspect.signature(self._build).parameters.keys())

    def answer(self, call: dict[str, Any]) -> None:
        wire = self._wire
        rows = wire.read_array(call["rows"], np.int32) if "rows" in call else None
        wire.resume()
        if call["do"] == "manifest":
            wire.imports.write_manifest()
            gc.collect()  # or the last trial's garbage would be collected on the next one's clock
            answer = b""
        elif call["do"] == "open":
            keys, owns_bounds = call.get("params", {}), self._owns_bounds()
            keys = {key: value for key, value in keys.items() if owns_bounds or key not in _BOX_KEYS}
            self.problem = self._problems(json.dumps(keys))
            description = self.problem._open(call.get("precision"), call.get("validation", 0))
            answer = json.dumps(description | {"owns_bounds": owns_bounds}).encode()
            self._dim = self.problem._dim()
        else:
            self.problem._copying = 0
            numbers = self._compute(self.problem, call, rows)
            self.problem._rest()
            wire.discount(self.problem._copying)
            wire.pause()
            cold = (
                "iteration" in call
                and "at" in call
                and self.problem._is_cold(call["do"], call.get("rows", 0))
            )
            answer = _NUMBER.pack(cold * wire.seconds) + np.asarray(numbers, np.float64).tobytes()
        wire.send(_ANSWER, len(answer), answer)

    def _compute(self, problem: Problem, call: dict[str, Any], rows: Rows | None) -> Any:
        iterate, point, g = self._wire.share(self._dim, problem._precision)
        do, w, iteration = call["do"], iterate if call.get("at") == 1 else point, call.get("iteration")
        if do in ("gradient", "value"):
            return problem._evaluate(w, g if do == "gradient" else None, rows, iteration)
        if do == "start":
            problem._start(call["seed"])
            problem._store(point)
        elif do == "fetch" and problem._lent:
            problem._store(iterate)
        elif do == "synchronize":
            problem._wait()
        elif do != "fetch":
            with problem._looking(w, iteration) as model:
                return self._look(problem, call, model, rows, g)
        return []

    def _look(self, problem: Problem, call: dict[str, Any], model: Any, rows: Rows | None, v: Vector) -> Any:
        do = call["do"]
        if do == "score":
            return problem._test_score()
        if do == "misses":
            return math.isnan(problem._test_score(call["level"])[1])
        if do == "measure":
            with problem._without_gradients():
                batches = (batch for _, batch in problem._testing())
                return float(problem._metrics[call["metric"]].measure(model, batches))
        if do in ("squares", "projections"):
            assert rows is not None
            return problem._per_sample(rows, v, lambda g: g @ (g if do == "squares" else v))

        def mean(of_batch: Callable[[Any], Vector]) -> Any:
            return sum(s * of_batch(batch) for s, batch in problem._training(rows, call.get("iteration")))

        if do == "hessian":
            return mean(problem._hessian)
        if do == "hessian_product":
            v[:] = mean(lambda batch: problem._hessian_times(batch, v[None])[0])
            return []
        assert isinstance(problem, TorchProblem)
        if do == "gauss_newton_product":
            v[:] = mean(lambda batch: problem._gauss_newton_times(batch, v))
            return []
        labels = problem._torch.Generator().manual_seed(call["seed"]) if "seed" in call else None
        return mean(lambda batch: problem._factors(batch, labels))


# The pipes

_PROTOCOL = 1
_GRADIENT, _VALUE, _ITERATE, _CONVERGED, _STALLED, _SKIPPED = range(1, 7)
_STAYING, _READY, _WORK, _DRAWS, _DATA, _ANSWER, _PROX = range(7, 14)
_IN_ITERATE, _IN_POINT, _AFTER_ITERATE = 256, 512, 65536
_STOP, _PROCEED, _PROCEED_UNTIL = b"\0", b"\1", b"\3"
_HEADER, _WORK_DONE, _MARK, _NUMBER = map(struct.Struct, ["=IId", "=4I5d", "=4q", "=d"])
_MAX_TEXT_BYTES = 4096


class _Wire:
    """The pipes and the memory that this process shares with optbench."""

    def __init__(self) -> None:
        protocol = os.environ.get("OPTBENCH_PROTOCOL")
        if protocol is None:
            sys.exit(f"let optbench start this: optbench run SUITE --program NAME='python3 {sys.argv[0]}'")
        if protocol != str(_PROTOCOL):
            sys.exit(f"optbench speaks protocol {protocol}; `optbench client` writes a client that does")
        replies, requests, *self._memory = _descriptors()
        self._replies = io.BufferedReader(io.FileIO(replies), 1 << 16)
        self._requests = io.BufferedWriter(io.FileIO(requests, "w"), 1 << 16)
        self._layout: object = None
        self.imports = _Imports()
        self.seconds = self._resumed = 0.0
        faulthandler.enable()  # a crash, and the signal that ends a hang, then print a traceback
        faulthandler.register(signal.SIGTERM, chain=True)

    def resume(self) -> None:
        """Begins the program's own time. What lies between pause and resume is transport."""
        self._resumed = perf_counter()

    def discount(self, copying: float) -> None:
        """Counts some seconds since resume as transport."""
        self._resumed += copying

    def pause(self) -> None:
        self.seconds = perf_counter() - self._resumed

    def put(self, code: int, count: int = 0, body: bytes = b"") -> None:
        self._requests.write(_HEADER.pack(code, count, self.seconds) + body)

    def send(self, code: int, count: int = 0, body: bytes = b"") -> None:
        try:
            self.put(code, count, body)
            self._requests.flush()
        except BrokenPipeError:
            self.leave()

    def read(self, size: int) -> bytes:
        if len(data := self._replies.read(size)) < size:
            self.leave()
        return data

    def read_count(self) -> int:
        return int.from_bytes(self.read(4), sys.byteorder)

    def read_json(self) -> dict[str, Any]:
        return dict(json.loads(self.read(self.read_count())))

    def read_array(self, count: int, dtype: DTypeLike) -> Vector:
        array = np.empty(count, dtype)
        if self._replies.readinto(array.data) < array.nbytes:
            self.leave()
        return array

    def share(self, dim: int, precision: str) -> list[Vector]:
        """Returns the iterate, the point and the gradient."""
        if self._layout != (dim, precision):
            stride = -(-dim * np.dtype(precision).itemsize // 64) * 64
            memory = mmap.mmap(
                self._memory[0], 3 * stride, mmap.MAP_SHARED | getattr(mmap, "MAP_POPULATE", 0)
            )
            self._layout = dim, precision
            self._vectors: list[Vector] = [
                np.frombuffer(memory, precision, dim, i * stride) for i in range(3)
            ]
        return self._vectors

    def leave(self) -> NoReturn:
        if not self.imports.written:
            self.imports.write_manifest()
        sys.exit(0)


def _descriptors() -> list[int]:
    """Fetches the pipes and the memory from optbench's socket, since a launcher may have closed them."""
    path = os.environ.get("OPTBENCH_PIPES", "")
    if not os.path.exists(path):
        return [3, 4, 5]
    with socket.socket(socket.AF_UNIX) as connection:
        connection.connect(path)
        return socket.recv_fds(connection, 1, 3)[1]


# The list of loaded code


class _Imports:
    """Tells optbench what code this process loaded, so that it reuses no record of other code.

    optbench also starts the script with no trial, to ask where some modules are found today. That
    process ends in connect(), so every process looks modules up as things stood at that point.
    """

    def __init__(self) -> None:
        self._manifest = os.environ.get("OPTBENCH_MANIFEST")
        self._path = [os.path.abspath(folder) for folder in sys.path]
        self._finders = list(sys.meta_path)
        self._missing: set[str] = set()
        self._sources: set[str] = set()
        self._modules: dict[str, list[str] | None] = {}  # None for the standard library's
        self.written = False
        sys.meta_path.append(self)

    def settle(self) -> None:
        """Takes in what is loaded by now, so that neither a later list nor a collection goes over it."""
        self._sources |= _sources_in_memory()
        gc.freeze()

    def find_spec(self, name: str, path: object = None, target: object = None) -> None:
        """As the last finder, notes each import that fails. It may succeed tomorrow."""
        if path is None:
            self._missing.add(name)

    def write_manifest(self) -> None:
        self.written = True
        if self._manifest and os.path.isdir(os.path.dirname(self._manifest)):
            with open(self._manifest, "w") as manifest:  # optbench waits for a manifest that has been begun
                _drop_doubtful_bytecode()
                manifest.write(json.dumps(self._describe()))

    def _describe(self) -> dict[str, object]:
        loaded = {name.partition(".")[0] for name, module in sys.modules.copy().items() if _source(module)}
        self._sources |= _sources_in_memory()
        files = {file for file in self._sources if not _is_standard(file)}
        asked = set(os.environ["OPTBENCH_MODULES"].split())
        for name in (loaded | self._missing | asked) - {"__main__", "__mp_main__"} - set(self._modules):
            spec = self._find(name)
            standard = spec and spec.origin and (not spec.has_location or _is_standard(spec.origin))
            self._modules[name] = None if standard else _code_files(spec) if spec else []
        modules = {name: paths for name, paths in self._modules.items() if paths is not None}
        libraries = {"python": sys.version.split()[0]}
        for name, paths in modules.items():
            files -= set(paths)
            if any(map(_is_installed, paths)):
                libraries[name] = _version(name) if name in loaded else ""
        return {"modules": modules, "libraries": libraries, "files": sorted(files)}

    def _find(self, name: str) -> importlib.machinery.ModuleSpec | None:
        path, sys.path = sys.path, self._path
        try:
            return next(filter(None, (finder.find_spec(name, None) for finder in self._finders)), None)
        finally:
            sys.path = path


def _namespace(module: object) -> dict[str, Any]:
    """Reads a module's variables, without making a lazy one load."""
    return object.__getattribute__(module, "__dict__") if issubclass(type(module), ModuleType) else {}


def _source(item: object) -> object:
    return item.__code__.co_filename if type(item) is FunctionType else _namespace(item).get("__file__")


def _drop_doubtful_bytecode() -> None:
    """Python misses an edit that keeps a file's size and falls in the same second as the one before."""
    for module in map(_namespace, list(sys.modules.values())):
        with contextlib.suppress(KeyError, OSError, TypeError):
            source, bytecode = module["__file__"], module["__cached__"]
            if bytecode != source and os.path.getmtime(source) > time.time() - 2:
                os.remove(bytecode)


def _sources_in_memory() -> set[str]:
    """Finds the files of all modules and functions, also those that came by path or by runpy."""
    items = [*sys.modules.values(), *gc.get_objects()]
    sources = {source for source in map(_source, items) if isinstance(source, str)}
    return set(filter(None, map(_file_holding, sources)))


@functools.cache
def _file_holding(path: str) -> str | None:
    """Returns the file itself, or the zip archive in which it lies."""
    path = os.path.abspath(path)
    while not os.path.exists(path):
        path = os.path.dirname(path)
    return path if os.path.isfile(path) else None


def _code_files(spec: importlib.machinery.ModuleSpec) -> list[str]:
    """Lists a module's file, or all the code of a package, since a trial may import any part of it."""
    files = {_file_holding(spec.origin)} if spec.origin else set()
    suffixes = tuple(importlib.machinery.all_suffixes())
    for package in spec.submodule_search_locations or []:
        for folder, folders, names in os.walk(os.path.abspath(package)):
            folders[:] = [name for name in folders if name.isidentifier() and name != "__pycache__"]
            files.update(os.path.join(folder, name) for name in names if name.endswith(suffixes))
    return sorted(file for file in files if file and os.path.isfile(file))


def _is_installed(path: str) -> bool:
    return "/site-packages/" in path or "/dist-packages/" in path


def _is_standard(path: str) -> bool:
    """Tells the standard library, for which Python's version stands."""
    return path.startswith(os.path.dirname(os.__file__) + "/") and not _is_installed(path)


@functools.cache
def _version(name: str) -> str:
    if isinstance(version := _namespace(sys.modules.get(name)).get("__version__"), str):
        return str(version)
    from importlib import metadata  # slow to import, and seldom needed

    return next((package.version for package in metadata.distributions(name=name)), "")
