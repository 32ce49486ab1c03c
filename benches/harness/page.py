"""The options of a benchmark, and its figures as Markdown."""

import argparse
import datetime
import os
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from .process import ROOT

START, END = "<!-- measured -->\n", "<!-- end of measured -->\n"


def options(description: str | None, page: str) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument(
        "--binary",
        type=lambda path: Path(path).resolve(strict=True),
        help="measure this quorum instead of building a release binary",
    )
    parser.add_argument(
        "--save", action="store_true", help=f"also put the figures into {page}"
    )
    return parser


def table(columns: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [f"| {' | '.join(cells)} |\n" for cells in (columns, *rows)]
    return lines[0] + "|---" * len(columns) + "|\n" + "".join(lines[1:])


def machine() -> str:
    """Call it first, while the load is still that of other programs."""
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    return (
        f"Measured on {datetime.datetime.now(datetime.UTC):%Y-%m-%d} "
        f"with {len(os.sched_getaffinity(0))} cores "
        f"({model[1] if model else os.uname().machine}), "
        f"at a load of {os.getloadavg()[0]:.1f}.\n"
    )


def save(page: str, figures: str) -> None:
    above, rest = (ROOT / page).read_text().split(START)
    below = rest.split(END)[1]
    (ROOT / page).write_text(f"{above}{START}\n{figures}\n{END}{below}")


def duration(seconds: float) -> str:
    return f"{seconds * 1000:.0f} ms" if seconds < 1 else f"{seconds:.2f} s"
