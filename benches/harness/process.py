"""Runs one program with a cleared environment, and says what it cost."""

import ctypes
import json
import os
import signal
import subprocess
import tempfile
import threading
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PATIENCE_SECONDS = 120

Arguments = Sequence[str | Path]


@dataclass(frozen=True)
class Run:
    code: int
    stdout: bytes
    stderr: bytes
    seconds: float
    cpu_seconds: float
    megabytes: float


def measure(command: Arguments, folder: Path, variables: Mapping[str, str]) -> Run:
    with tempfile.TemporaryDirectory() as home:
        out, err, peak = (Path(home, name) for name in ("out", "err", "peak"))
        with out.open("wb") as stdout, err.open("wb") as stderr:
            start = time.perf_counter()
            # A direct child would inherit this process's peak memory as its own.
            child = subprocess.Popen(
                ["/usr/bin/time", "--quiet", "--format=%M", "-o", peak, *command],
                cwd=folder,
                env={"PATH": os.defpath, "HOME": home, **variables},
                stdin=subprocess.DEVNULL,
                stdout=stdout,
                stderr=stderr,
                start_new_session=True,
            )
            timer = threading.Timer(
                PATIENCE_SECONDS, os.killpg, (child.pid, signal.SIGKILL)
            )
            timer.start()
            try:
                _, status, usage = os.wait4(child.pid, 0)
            finally:
                timer.cancel()
            seconds = time.perf_counter() - start
        child.returncode = os.waitstatus_to_exitcode(status)
        return Run(
            code=child.returncode,
            stdout=out.read_bytes(),
            stderr=err.read_bytes(),
            seconds=seconds,
            cpu_seconds=usage.ru_utime + usage.ru_stime,
            megabytes=int(peak.read_text() or 0) * 1024 / 1e6,
        )


def release_binary() -> Path:
    build = ["cargo", "build", "--release", "--locked", "--bin", "quorum"]
    messages = subprocess.check_output(
        [*build, "--message-format=json-render-diagnostics"], cwd=ROOT
    )
    paths = (json.loads(line).get("executable") for line in messages.splitlines())
    return Path(next(path for path in paths if path))


def leave_the_network() -> None:
    """From here on, this process and its children can reach only their own loopback."""
    new_user, new_network = 0x10000000, 0x40000000
    user, group = os.geteuid(), os.getegid()
    if ctypes.CDLL(None, use_errno=True).unshare(new_user | new_network):
        cause = os.strerror(ctypes.get_errno())
        raise SystemExit(
            f"error: no network namespace ({cause}); allow user namespaces"
        )
    Path("/proc/self/setgroups").write_text("deny")
    Path("/proc/self/uid_map").write_text(f"0 {user} 1")
    Path("/proc/self/gid_map").write_text(f"0 {group} 1")
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
