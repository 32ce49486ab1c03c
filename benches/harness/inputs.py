"""What one run of quorum is given, and how it is run under the memory cap."""

import itertools
import tempfile
import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from . import mock
from .process import Run, measure
from .repository import Files, commit

MIB = 1 << 20
CAP_BYTES = 512_000_000
ROOMY = "version: 1\nmaxReviewTokens: 1000000000\n"
WORKFLOW = ".github/workflows/ci.yml"


@dataclass(frozen=True)
class Input:
    arguments: Sequence[str]
    files: Files = field(default_factory=dict)
    branches: tuple[Files, Files] | None = None
    respond: mock.Responder | None = None
    # {url} stands for the mock's address.
    variables: Mapping[str, str] = field(default_factory=dict)

    def plus(self, option: str, name: str, text: str) -> "Input":
        arguments = [*self.arguments, option, name]
        return replace(self, arguments=arguments, files={**self.files, name: text})

    def config(self, text: str) -> "Input":
        return self.plus("--config", "quorum.yml", text)

    def run(self, quorum: Path) -> Run:
        respond = self.respond or mock.says(mock.NO_FINDINGS)
        with tempfile.TemporaryDirectory() as scratch, mock.serving(respond) as server:
            folder = Path(scratch)
            for name, text in self.files.items():
                (folder / name).write_bytes(text.encode())
            if self.branches:
                commit(folder, *self.branches)
            own = {k: v.format(url=server.url) for k, v in self.variables.items()}
            capped = ["prlimit", f"--data={CAP_BYTES}", str(quorum), *self.arguments]
            return measure(capped, folder, {**server.variables(), **own})


def section(path: str, text: str) -> str:
    """The diff that adds one file."""
    text = text.removesuffix("\n")
    count, lines = text.count("\n") + 1, text.replace("\n", "\n+")
    header = f"diff --git a/{path} b/{path}\nnew file mode 100644\n"
    return f"{header}--- /dev/null\n+++ b/{path}\n@@ -0,0 +1,{count} @@\n+{lines}\n"


def diff(text: str) -> Input:
    return Input(["change.diff"], {"change.diff": text})


def adds(path: str, text: str) -> Input:
    return diff(section(path, text)).config(ROOMY)


def commits(after: Files, before: Files | None = None) -> Input:
    branches = before or {}, after
    return Input(["--range", "main...feature"], branches=branches).config(ROOMY)


def small() -> Input:
    return diff(section("app.py", "total = 1\n" * 100))


def served(respond: mock.Responder) -> Input:
    return replace(small(), respond=respond)


def replies(text: str) -> Input:
    return served(mock.says(text))


def endless(start: bytes, chunk: bytes = b" " * 65536, pause: float = 0) -> Input:
    def respond(_: bytes) -> Iterator[bytes]:
        yield start
        for _round in itertools.count():
            time.sleep(pause)
            yield chunk

    return served(respond)


def numbered(pattern: str, count: int) -> str:
    """`pattern` so many times, with the number of each in the place of the @."""
    return "".join(pattern.replace("@", str(number)) for number in range(count))


def alias_bomb(levels: int) -> str:
    """It expands to nine to the power of `levels` nodes."""
    uses = (", ".join([f"*a{level}"] * 9) for level in range(levels))
    lines = (f"a{n}: &a{n} [{names}]\n" for n, names in enumerate(uses, 1))
    return "a0: &a0 [x]\n" + "".join(lines)


def workflow(steps: str) -> str:
    head = "on: issues\npermissions: {}\njobs:\n  a:\n    runs-on: x\n    steps:\n"
    return head + steps
