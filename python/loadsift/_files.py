"""Signal files, and the options for reading them."""

import os
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, TypedDict

from loadsift import _native
from loadsift._arrays import Floats, floats
from loadsift._conditions import Conditions
from loadsift._job import Job
from loadsift._table import Shown, Table

if TYPE_CHECKING:
    import pandas as pd
    from typing_extensions import Unpack

FilePath = str | os.PathLike[str]


class FileOptions(TypedDict, total=False):
    """How to read a file. Each is the command line's flag of the same name."""

    channels: str | Sequence[str] | None
    decimal: Literal["point", "comma"] | None
    time: str | None
    time_unit: str | None
    encoding: str | None
    skip_lines: int
    header_line: int | None
    sheet: str | None
    layout: Literal["rows", "log"] | None


class DataOptions(FileOptions, total=False):
    """How to read a data set."""

    sample_rate: float | Mapping[str, float] | None
    resample: float | None
    ignore_time: bool
    order: Iterable[Any] | None
    group_from: str | None
    group_by: str | None
    label_offset: float | None
    columns_from: str | None
    conditions: Conditions | None
    companions: Sequence[FilePath] | None
    start_from: Literal["clock", "beginning"] | None


def checked(options: Mapping[str, Any], known: Collection[str]) -> dict[str, Any]:
    """The options that were given. A misspelt one is refused."""
    for name in options.keys() - known:
        nearest = get_close_matches(name, known, 1)
        hint = f"did you mean `{nearest[0]}`?" if nearest else f"the options are {', '.join(known)}"
        raise TypeError(f"there is no option `{name}`; {hint}")
    given = {name: value for name, value in options.items() if value is not None}
    if isinstance(given.get("channels"), str):
        given["channels"] = [given["channels"]]
    return given


class Channels(dict[str, Floats]):
    """Samples by name. Where no name is the key, one that differs only in case, spaces or its unit will do."""

    def __missing__(self, wanted: str) -> Floats:
        if (name := find_channel(str(wanted), self)) is None:
            raise KeyError(f"{wanted!r} is not exactly one of the channels {list(self)}")
        return self[name]


def find_channel(wanted: str, names: Collection[str]) -> str | None:
    """The one name that `wanted` stands for: `torque` finds `Torque (N m)`."""
    alike = [wanted] if wanted in names else [name for name in names if _native.same_column(wanted, name)]
    return alike[0] if len(alike) == 1 else None


@dataclass(frozen=True, eq=False, repr=False)
class SignalFile(Shown):
    """The signals in a file. A time, index or label column is not among them, and a missing value is NaN.

    Attributes:
        channels: The samples, by name, in the order of the file. `torque` also finds `Torque (N m)`.
        sample_rates: Each channel's, in Hz, where the file states or implies it.
        units: Each channel's, where the file states it.
        format: The name of the file's format.
        notices: What was assumed or passed over.
    """

    channels: Channels
    sample_rates: dict[str, float | None]
    units: dict[str, str | None]
    format: str
    notices: list[str]
    #: The file's clock, and the samples that it is for.
    _timing: tuple[bytes, int] | None = None

    @property
    def sample_rate(self) -> float | None:
        """The rate that all the channels share, if they do."""
        rates = set(self.sample_rates.values())
        return rates.pop() if len(rates) == 1 else None

    def to_pandas(self) -> "pd.DataFrame":
        """One column a channel, indexed by seconds where there is one rate. Shorter channels end in NaN."""
        import pandas as pd

        frame = pd.DataFrame({name: pd.Series(samples) for name, samples in self.channels.items()})
        return frame.set_axis(pd.Index(frame.index / self.sample_rate, name="time")) if self.sample_rate else frame

    def _contents(self) -> "_native._Recording":
        """Its clock no longer holds once the user has cut the channels."""
        channels = [
            (name, self.units.get(name), self.sample_rates.get(name), floats(samples, name))
            for name, samples in self.channels.items()
        ]
        timing, length = self._timing or (None, 0)
        return channels, timing if any(len(samples) == length for *_, samples in channels) else None

    def _parts(self) -> list[str | Table]:
        rows = [
            {"channel": name, "length": len(samples), "sample_rate": self.sample_rates[name], "unit": self.units[name]}
            for name, samples in self.channels.items()
        ]
        return [self.format, Table.of_rows(rows), *self.notices]


def read(path: FilePath, **options: "Unpack[FileOptions]") -> SignalFile:
    """Reads a signal file of any format that the command line does, or only the `channels` named."""
    with Job() as job:
        kind, channels, timing, notices = _native.read_file(path, checked(options, FileOptions.__annotations__))
        for notice in notices:
            job.notice(f"{path}: {notice}")
    return SignalFile(
        channels=Channels((name, samples) for name, _, _, samples in channels),
        sample_rates={name: rate for name, _, rate, _ in channels},
        units={name: unit for name, unit, _, _ in channels},
        format=kind,
        notices=job.notices,
        _timing=(timing, len(channels[0][3])),
    )


def simulate(
    rig: Literal["drum", "rotor", "screen"],
    folder: FilePath,
    *,
    runs: int | None = None,
    seconds: float | None = None,
    seed: int = 0,
) -> Path:
    """Writes a simulated data set into a new or empty folder, with `runs` runs of each state, and returns its path."""
    _native.simulate(rig, folder, {"runs": runs, "seconds": seconds}, seed)
    return Path(folder)
