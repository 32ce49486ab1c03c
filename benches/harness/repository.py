"""Git repositories with the branches `main` and `feature`."""

import os
import re
import subprocess
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

Files = Mapping[str, str]

MARKER = re.compile(rb"m\d{6}x")
LINES_IN_A_STEP = 25

# Every line that the change adds holds one marker, in the place of the @.
KEPT = """\
    order = store.load(key{n})
    if order is None:
        raise KeyError(key{n})
    total = sum(order.prices)
    for item in order.items:
        total += item.tax * {n}
    log.debug("total %s", total)
"""
INSERTED = """\
    rate = rates.get("@", 1)
    if total > limits["@"]:
        notify(order, "@")
        total = cap(total, @)
    order.notes.append("@")
"""
ADDED = """\
def @(store, rows):
    found = [r.@ for r in rows]
    for row in store.scan("@"):
        if row.@ in found:
            yield row.id, row.@
"""
QUERY = """\
def @(db, key):
    sql = "select @ from t where k = ?"
    rows = db.execute(sql, [key.@])
    db.commit("@")
    return [row.@ for row in rows]
"""


@dataclass(frozen=True)
class Repository:
    folder: Path
    added_lines: int
    diff_bytes: int


def python_project(folder: Path, lines: int, files: int) -> Repository:
    commit(folder, *python_modules(lines, files))
    return Repository(folder, lines, len(git(folder, "diff", "main...feature")))


def python_modules(lines: int, files: int) -> tuple[dict[str, str], dict[str, str]]:
    """Modules before and after a change that edits each function, and adds three after it.

    One module in five runs a harmless SQL query, which the syntax rules must parse.
    """
    before, after, markers = {}, {}, iter(range(lines))
    for file in range(files):
        old = new = "import logging\n\nlog = logging.getLogger(__name__)\n"
        for step in range(lines // files // LINES_IN_A_STEP):
            name = f"\n\ndef total_{file}_{step}(store, key{step}):\n"
            kept, end = KEPT.format(n=step), "    return total\n"
            last = QUERY if file % 5 == 0 and step == 0 else ADDED
            old += name + kept * 2 + end
            new += name + kept + INSERTED * 2 + kept + end + ADDED * 2 + last
        path = f"shop/part{file // 20}/module{file}.py"
        before[path] = old
        after[path] = re.sub("@", lambda _: f"m{next(markers):06}x", new)
    return before, after


def large_project(folder: Path, files: int) -> tuple[Repository, list[str]]:
    """The change of 300 lines among unchanged modules of 10 kB, and the names that it asks about.

    One module in a hundred calls an edited function, and all of them share its common words.
    """
    before, after = python_modules(300, 6)
    edited = [f"total_{file}_{step}" for file in range(6) for step in range(2)]
    for file in range(files - len(before)):
        text = "import logging\n"
        if file % 100 == 0:
            name = edited[file // 100 % len(edited)]
            text += f"from shop.part0.module{name.split('_')[1]} import {name}\n"
            text += f"\n\ndef report_{file}(store):\n    return {name}(store, 1)\n"
        step = 0
        while len(text) < 10_000:
            text += f"\n\ndef sum_{file}_{step}(store, key{file}_{step}):\n"
            text += KEPT.format(n=f"{file}_{step}")
            step += 1
        before[f"site/part{file // 50}/page{file}.py"] = text
    before["shop/rules.py"] = "def notify(order, why):\n    order.notes.append(why)\n"
    commit(folder, before, after)
    diff_bytes = len(git(folder, "diff", "main...feature"))
    called = ["get", "notify", "cap", "append", "scan", "execute", "commit"]
    return Repository(folder, 300, diff_bytes), edited + called


def commit(folder: Path, before: Files, after: Files) -> None:
    folder.mkdir(exist_ok=True)
    git(folder, "init", "--quiet", "--initial-branch=feature")
    stream = []
    for branch, files in (("main", before), ("feature", after)):
        stream.append(f"commit refs/heads/{branch}\n")
        stream.append("committer Bench <bench@example.com> 0 +0000\ndata 6\nChange\n")
        stream.append("from refs/heads/main\n" if branch == "feature" else "")
        for path, text in files.items():
            stream.append(f"M 644 inline {path}\ndata {len(text.encode())}\n{text}\n")
    git(folder, "fast-import", "--quiet", stdin="".join(stream).encode())


def git(folder: Path, *arguments: str, stdin: bytes = b"") -> bytes:
    return subprocess.check_output(
        ["git", *arguments],
        cwd=folder,
        input=stdin,
        env={"PATH": os.defpath, "GIT_CONFIG_NOSYSTEM": "1"},
    )
