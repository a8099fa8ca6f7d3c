"""The Python end of a long native call: its progress, its notices and its executor."""

import logging
import sys
import time
from concurrent.futures import Executor, Future, wait
from functools import partial
from typing import Any
from uuid import uuid4

from loadsift import _native

LOG = logging.getLogger("loadsift")
#: A call that ends sooner shows no progress.
QUIET_SECONDS = 0.5
REDRAW_SECONDS = 0.2
BAR_WIDTH = 30


def work(call: str, job: bytes) -> bytes:
    """What an executor's workers run. `call` tells the jobs of two calls apart, since Dask would reuse a reply."""
    return _native.work(job)


class Job:
    """A context for native calls, which call its methods on the calling thread."""

    def __init__(self, threads: int | None = None, progress: bool | None = None, executor: Executor | None = None):
        if executor is not None and not hasattr(executor, "submit"):
            raise ValueError(f"`executor` is {executor!r}, but must be a concurrent.futures executor")
        self.threads = threads
        # A Dask client is not such an executor, but it has one.
        self.executor = getattr(executor, "get_executor", lambda: executor)()
        self.notices: list[str] = []
        self._shown = _is_watched() if progress is None else progress
        self._stage, self._steps, self._line = "", 0, ""
        self._next_drawing = time.monotonic() + QUIET_SECONDS

    def __enter__(self) -> "Job":
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        self._draw("")

    def begin(self, stage: str, steps: int) -> None:
        self._stage, self._steps = stage, steps

    def reach(self, step: int) -> None:
        self._show(step, self._steps)

    def notice(self, text: str) -> None:
        if text not in self.notices:
            self.notices.append(text)
            self._draw("")
            LOG.warning("note: %s", text)

    def scatter(self, jobs: list[bytes]) -> list[bytes]:
        """The reply to each job. If one is lost for good, or on Ctrl-C, the rest are cancelled."""
        assert self.executor is not None
        futures: list[Future[Any]] = []
        try:
            own_work = partial(work, uuid4().hex)
            futures.extend(self.executor.submit(own_work, job) for job in jobs)
            while (outcome := wait(futures, REDRAW_SECONDS, "FIRST_EXCEPTION")).not_done:
                for future in outcome.done:
                    future.result()
                self._show(len(outcome.done), len(futures))
            return [future.result() for future in futures]
        finally:
            for future in futures:
                future.cancel()

    def _show(self, done: int, total: int) -> None:
        if self._shown and time.monotonic() >= self._next_drawing:
            self._next_drawing = time.monotonic() + REDRAW_SECONDS
            share = min(done / max(total, 1), 1.0)
            bar = f" [{'#' * round(share * BAR_WIDTH):<{BAR_WIDTH}}] {share:4.0%}" if total else ""
            self._draw(self._stage + bar)

    def _draw(self, line: str) -> None:
        if line != self._line:
            width, self._line = len(self._line), line
            print(f"\r{line:<{width}}", end="" if line else "\r", file=sys.stderr, flush=True)


def _is_watched() -> bool:
    return "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())
