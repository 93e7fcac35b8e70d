"""How far a run is: one bar in a terminal, and a line for each step in a log."""

import logging
import multiprocessing
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from tqdm import tqdm

STEP_LOG = logging.getLogger("ufz_dagster.step")  # is told the name of each step that starts
_BAR = "{desc} {bar:24} {n}/{total}, about {remaining} left{postfix}"


class Progress(logging.Handler):
    def __init__(self, city: str, steps: int) -> None:
        super().__init__()
        self.city, self.steps, self.started = city, steps, 0

    def emit(self, record: logging.LogRecord) -> None:
        message, is_step = record.getMessage(), record.name == STEP_LOG.name
        self.started += is_step
        if self.bar.disable:
            indent = "" if is_step else "  "
            print(f"{self.city} [{self.started}/{self.steps}] {indent}{message}", file=sys.stderr)
        elif is_step:
            self.bar.update(self.started - 1 - self.bar.n)
            self.bar.set_postfix_str(message)
        elif record.name.startswith("ufz_core") and record.levelno < logging.WARNING:
            self.bar.set_postfix_str(message)
        else:
            self.bar.write(f"{self.city}: {message}", file=sys.stderr)

    @contextmanager
    def shown(self, wanted: bool) -> Iterator[None]:
        loggers = [logging.getLogger(name) for name in ("ufz_dagster", "ufz_core") if wanted]
        # Cities that run side by side would draw over each other's bars.
        has_bar = wanted and sys.stderr.isatty() and multiprocessing.parent_process() is None
        self.bar = tqdm(
            desc=self.city,
            total=self.steps,
            bar_format=_BAR,
            smoothing=0,
            leave=False,
            disable=not has_bar,
        )
        for logger in loggers:
            logger.addHandler(self)
            logger.setLevel(logging.INFO)
        try:
            yield
        finally:
            self.bar.close()
            for logger in loggers:
                logger.removeHandler(self)
