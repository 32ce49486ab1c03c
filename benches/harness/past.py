"""Input past a limit. Quorum must refuse it at once, and name the cause."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from . import mock
from .inputs import (
    MIB,
    WORKFLOW,
    Input,
    adds,
    alias_bomb,
    commits,
    diff,
    endless,
    numbered,
    replies,
    section,
    served,
    small,
    workflow,
)

REFUSED, FAILED, INCOMPLETE = 2, 3, 4
FOREVER = 1 << 60


@dataclass(frozen=True)
class Past:
    what: str
    code: int
    cause: str
    make: Callable[[], Input]


def configured(text: str) -> Input:
    return small().config(f"version: 1\n{text}")


def guidelines(count: int, size: int) -> Input:
    names = numbered("      - file: g@.md\n", count)
    given = configured(f"profiles:\n  security:\n    guidelines:\n{names}")
    texts = {f"g{number}.md": "a" * size for number in range(count)}
    return replace(given, files={**given.files, **texts})


def lenses(count: int) -> Input:
    listed = numbered("      - { id: l@, question: Why }\n", count)
    return configured(f"profiles:\n  security:\n    lenses:\n{listed}")


def github(given: Input) -> Input:
    variables = {"GITHUB_API_URL": "{url}", "GITHUB_TOKEN": "dummy"}
    return replace(given, arguments=["github", "--pr", "a/b#1"], variables=variables)


def trickle() -> Input:
    return endless(mock.head(FOREVER), b" ", pause=0.05)


CASES = [
    Past(
        "A diff over 16 MiB",
        REFUSED,
        "limit of 16 MiB",
        lambda: diff(section("a.txt", "a" * 16 * MIB)),
    ),
    Past(
        "A diff that never ends",
        REFUSED,
        "limit of 16 MiB",
        lambda: Input(["/dev/zero"]),
    ),
    Past(
        "A path over 4,096 bytes",
        REFUSED,
        "over 4096 bytes",
        lambda: adds("a" * 4097, "a"),
    ),
    Past(
        "A hunk that claims four billion lines",
        REFUSED,
        "the hunk at line 3",
        lambda: diff("--- a/a\n+++ b/a\n@@ -0,0 +1,4000000000 @@\n+a\n"),
    ),
    Past(
        "A committed file over 16 MiB",
        INCOMPLETE,
        "over 16 MiB",
        lambda: commits({"a.py": "a" * (16 * MIB + 1)}),
    ),
    Past(
        "A discussion over 512 KiB",
        INCOMPLETE,
        "over 524288 bytes",
        lambda: small().plus("--discussion", "issue.md", "a" * (MIB // 2 + 1)),
    ),
    Past(
        "A discussion that never ends",
        REFUSED,
        "limit of 2 MiB",
        lambda: replace(
            small(), arguments=["change.diff", "--discussion", "/dev/zero"]
        ),
    ),
    Past(
        "A saved result that never ends",
        REFUSED,
        "limit of 64 MiB",
        lambda: Input(["report", "/dev/zero"]),
    ),
    Past(
        "A saved result nested a million deep",
        REFUSED,
        "recursion limit",
        lambda: Input(["report", "result.json"], {"result.json": "[" * MIB}),
    ),
    Past(
        "A CA bundle that never ends",
        REFUSED,
        "limit of 4 MiB",
        lambda: replace(small(), variables={"QUORUM_CA_BUNDLE": "/dev/zero"}),
    ),
    Past(
        "A config over 1 MiB", REFUSED, "limit of 1 MiB", lambda: configured("#" * MIB)
    ),
    Past(
        "A config nested 400,000 deep",
        REFUSED,
        "recursion limit",
        lambda: configured("exclude: " + "[" * 400_000 + "]" * 400_000),
    ),
    Past(
        "A config of over 20,000 values",
        REFUSED,
        "20000",
        lambda: configured("exclude:\n" + numbered("- a@\n", 20_001)),
    ),
    Past(
        "An alias bomb in a config",
        REFUSED,
        "alias",
        lambda: configured(alias_bomb(30)),
    ),
    Past(
        "An alias bomb in custom rules",
        REFUSED,
        "rules.yml",
        lambda: replace(
            given := configured("rules: { custom: [rules.yml] }"),
            files={**given.files, "rules.yml": alias_bomb(30)},
        ),
    ),
    Past(
        "A config that names 65 files", REFUSED, "64 files", lambda: guidelines(65, 1)
    ),
    Past("Guidelines over 1 MiB", REFUSED, "over 1 MiB", lambda: guidelines(2, MIB)),
    Past(
        "33 profiles",
        REFUSED,
        "32 profiles",
        lambda: configured("profiles:\n" + numbered("  p@: {extends: security}\n", 33)),
    ),
    Past("16 lenses", REFUSED, "15 lenses", lambda: lenses(16)),
    Past(
        "Code over 1 MiB that a rule must parse",
        INCOMPLETE,
        "over 1048576 bytes",
        lambda: adds("a.py", "eval(a)\n" * (MIB // 8 + 1)),
    ),
    Past(
        "Code nested 400,000 deep",
        INCOMPLETE,
        "nested too deeply",
        lambda: adds("a.js", "eval" + "(" * 400_000 + "a" + ")" * 400_000),
    ),
    Past(
        "A workflow over 1 MiB",
        INCOMPLETE,
        "at most 1 MiB",
        lambda: adds(WORKFLOW, workflow("    - run: make\n" * (MIB // 16))),
    ),
    Past(
        "A workflow nested 400,000 deep",
        INCOMPLETE,
        "not valid YAML",
        lambda: adds(WORKFLOW, "on: " + "[" * 400_000 + "]" * 400_000),
    ),
    Past(
        "A workflow with 30,000 aliases of one long step",
        INCOMPLETE,
        "too many YAML aliases",
        lambda: adds(
            WORKFLOW,
            workflow(f"    - &s {{ run: {'a ' * 200_000}}}\n" + "    - *s\n" * 30_000),
        ),
    ),
    Past(
        "A lock file nested a million deep",
        INCOMPLETE,
        "as the package manager writes it",
        lambda: commits({"package-lock.json": '{"a":' * MIB + "1" + "}" * MIB}),
    ),
    Past(
        "A reply over a million characters",
        FAILED,
        "over 1000000 characters",
        lambda: replies(" " * 1_000_000 + mock.NO_FINDINGS),
    ),
    Past(
        "A reply of 400,000 brace groups",
        FAILED,
        "over 100 groups",
        lambda: replies("{}" * 400_000),
    ),
    Past(
        "A reply nested 400,000 deep",
        FAILED,
        "JSON is damaged",
        lambda: replies('{"findings": ' + "[" * 400_000 + "]" * 400_000 + "}"),
    ),
    Past(
        "More findings than `maxFindings`",
        1,
        "past maxFindings",
        lambda: replies(mock.findings("app.py", range(1, 101))),
    ),
    Past(
        "More tokens than `maxReviewTokens`",
        INCOMPLETE,
        "maxReviewTokens",
        lambda: diff(
            section("a.txt", "A line of some words, as prose has it.\n" * 200_000)
        ),
    ),
    Past(
        "A model's body that never ends",
        FAILED,
        "more than 8 MiB",
        lambda: endless(mock.head(FOREVER)),
    ),
    Past(
        "A model's error that never ends",
        FAILED,
        "HTTP 400",
        lambda: endless(mock.head(FOREVER, status=400)),
    ),
    Past(
        "A model's headers that never end",
        FAILED,
        "too large",
        lambda: endless(b"HTTP/1.1 200 OK\r\nA: ", b"a" * 65536),
    ),
    Past(
        "A model that trickles past a `timeoutMs` of 500",
        FAILED,
        "no answer in 500 ms",
        lambda: replace(trickle(), variables={"QUORUM_RESEARCH_TIMEOUT_MS": "500"}),
    ),
    Past(
        "A model that trickles past a `reviewTimeoutMs` of 500",
        INCOMPLETE,
        "reviewTimeoutMs ran out",
        lambda: trickle().config("version: 1\nreviewTimeoutMs: 500"),
    ),
    Past(
        "A model's body nested a million deep",
        FAILED,
        "not JSON",
        lambda: served(lambda _: [mock.head(MIB), b"[" * MIB]),
    ),
    Past(
        "A GitHub reply that never ends",
        FAILED,
        "over 64 MiB",
        lambda: github(endless(mock.head(FOREVER))),
    ),
]
