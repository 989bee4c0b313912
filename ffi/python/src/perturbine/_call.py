"""Options on their way to the library, which holds their defaults and checks their values; and progress."""

from __future__ import annotations

import json
import math
import numbers
import os
import sys
import time
from typing import TYPE_CHECKING, Any

import numpy as np

if TYPE_CHECKING:
    from typing_extensions import Self

QUIET_SECONDS = 1.0
WIDTH = 60


class Call:
    """One call's options. As a context, it clears its line of progress when the call ends."""

    def __init__(self, **options: Any) -> None:
        given = {name: value for name, value in options.items() if value is not None}
        self.seed = count(given.pop("seed"), "seed") if "seed" in given else None
        self.threads = count(given.pop("threads", 0), "threads")
        progress = given.pop("progress", sys.stderr is not None and sys.stderr.isatty() or "ipykernel" in sys.modules)
        self.progress = progress if callable(progress) else self.show if progress else lambda *_: None
        self.options = json.dumps({name: plain(name, value) for name, value in given.items()})
        self.start, self.line = time.monotonic(), ""

    def show(self, stage: str, done: int, total: int) -> None:
        if time.monotonic() - self.start > QUIET_SECONDS:
            self.write(f"{stage}: {done} of {total}" if total else stage)

    def write(self, line: str) -> None:
        if line != self.line:
            print(f"\r{line:{WIDTH}}\r", end="", file=sys.stderr, flush=True)
        self.line = line

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.write("")


def count(value: Any, name: str) -> int:
    if not isinstance(value, numbers.Integral) or not 0 <= int(value) < 2**64:
        raise ValueError(f"{name} is {value!r}; it must be a whole number, and not negative")
    return int(value)


def plain(name: str, value: Any) -> object:
    """What JSON can hold."""
    value = value.item() if isinstance(value, np.generic) else value
    if isinstance(value, float) and not math.isfinite(value):
        raise ValueError(f"{name} is {value}; it must be finite")
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    return value if isinstance(value, str | int | float) else [str(item) for item in value]
