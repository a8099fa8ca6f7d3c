"""A model run on samples as they arrive."""

import json
from typing import Any

from loadsift import _native
from loadsift._channels import contents_of
from loadsift._job import LOG, Job
from loadsift._labels import Label, restored, restored_row
from loadsift._recordings import Recording
from loadsift._table import Row


class Stream:
    """One sensor's samples on their way through a model. `Model.stream` makes one. Use it from one thread at a time."""

    def __init__(self, model: _native.Model, label_type: str | None, settings: dict[str, Any]):
        self._native = _native.Stream(model, settings)
        self._channels, self._label_type = model.channels(), label_type
        self._job = Job(progress=False)

    def push(self, block: Recording, *, whole: bool = False) -> list[Row]:
        """Takes the next samples, any number of them, and judges the windows that they complete.

        Args:
            block: Samples, channels × samples, or channels by name. A NaN is a gap, and so is a jump in a time
                column. No window spans a gap. Another unit or rate than the model's is refused.
            whole: Judge the block as one window, as a model of whole recordings needs.

        Returns:
            For each window: `start`, `time`, `prediction`, `confidence` and `probabilities` or `interval`,
            `unfamiliar`, the debounced `state`, and whether this window `changed` that.
        """
        text, notice, gaps = self._native.push(contents_of(block, self._channels, "block"), whole)
        if notice is not None:
            self._job.notice(notice)
        for gap in gaps:
            LOG.warning("fault: %s", gap)
        return [restored_row(update, self._label_type) for update in json.loads(text)]

    def gap(self, samples: int = 0) -> None:
        """Says that so many samples were lost here, or 0 if their number is unknown."""
        self._native.gap(samples)

    def silence(self) -> None:
        """Says that the sensor has fallen silent. The state is "no signal" until the next window."""
        self._native.silence()

    @property
    def state(self) -> Label:
        """The answer of the last few windows, "unfamiliar" or "no signal"."""
        state: Label = restored(json.loads(self._native.status()[0]), self._label_type)
        return state

    @property
    def position(self) -> int:
        """The number of the next sample, counted from 0. Missing samples count."""
        return self._native.status()[1]

    @property
    def missing(self) -> int:
        """How many of the samples pushed were NaN or infinite."""
        return self._native.status()[2]
