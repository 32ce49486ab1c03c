"""A Chat Completions server on loopback. It keeps each request and parses none of them.

It answers a request for a stream with one plain body, which quorum reads alike.
"""

import json
import re
import socketserver
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress

# From a request's body to the bytes of the response, head included.
Responder = Callable[[bytes], Iterable[bytes]]

NO_FINDINGS = '{"findings": []}'
KEEP = json.dumps(
    {
        "explanation": "The code shows it.",
        "keep": True,
        "introduced": True,
        "weakens": False,
        "severity": "high",
    }
)
# As they stand in a request's JSON.
FILE = re.compile(rb"\\nfile: ([^\\]+)\\n")
ADDED_LINE = re.compile(rb"\\n(\d+) \+")


class Mock(socketserver.ThreadingTCPServer):
    daemon_threads = True
    request_queue_size = 128

    def __init__(self, respond: Responder) -> None:
        super().__init__(("127.0.0.1", 0), Connection)
        self.respond = respond
        self.bodies: list[bytes] = []
        self.url = f"http://127.0.0.1:{self.server_address[1]}"

    def variables(self) -> dict[str, str]:
        """What points quorum here."""
        return {
            "QUORUM_RESEARCH_BASE_URL": f"{self.url}/v1",
            "QUORUM_RESEARCH_MODEL": "mock",
            "QUORUM_RESEARCH_CONTEXT_TOKENS": "200000",
            "QUORUM_RESEARCH_RETRIES": "0",
        }


class Connection(socketserver.StreamRequestHandler):
    server: Mock
    disable_nagle_algorithm = True

    def handle(self) -> None:
        with suppress(ConnectionError):
            while self.rfile.readline():
                length = 0
                while header := self.rfile.readline().strip():
                    name, _, value = header.partition(b":")
                    if name.lower() == b"content-length":
                        length = int(value)
                body = self.rfile.read(length)
                self.server.bodies.append(body)
                for chunk in self.server.respond(body):
                    self.wfile.write(chunk)


@contextmanager
def serving(respond: Responder) -> Iterator[Mock]:
    with Mock(respond) as mock:
        threading.Thread(target=mock.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield mock
        finally:
            mock.shutdown()


def head(length: int, status: int = 200) -> bytes:
    lines = f"Content-Type: application/json\r\nContent-Length: {length}"
    return f"HTTP/1.1 {status} Mock\r\n{lines}\r\n\r\n".encode()


def completion(request: bytes, message: dict[str, object], reason: str) -> list[bytes]:
    choice = {
        "index": 0,
        "message": {"role": "assistant", **message},
        "finish_reason": reason,
    }
    # No fewer than a tokenizer could count, or quorum would say that the prompt was cut.
    usage = {"prompt_tokens": len(request) // 2, "completion_tokens": 10}
    reply = {"id": "1", "model": "mock", "choices": [choice], "usage": usage}
    body = json.dumps(reply).encode()
    return [head(len(body)) + body]


def says(text: str) -> Responder:
    """Answers a finder with `text`, and keeps every claim."""
    return finds(lambda _: text)


def finds(reply: Callable[[bytes], str], seconds: float = 0) -> Responder:
    def respond(request: bytes) -> list[bytes]:
        if seconds:
            time.sleep(seconds)
        text = KEEP if is_vote(request) else reply(request)
        return completion(request, {"content": text}, "stop")

    return respond


def peer_is_done(request: bytes) -> list[bytes]:
    """The shortest turn that open-code-review accepts."""
    if b'"task_done"' not in request:
        return completion(request, {"content": "[]"}, "stop")
    function = {"name": "task_done", "arguments": '{"state":"DONE"}'}
    call = {"id": "1", "type": "function", "function": function}
    return completion(request, {"content": "", "tool_calls": [call]}, "tool_calls")


def is_vote(request: bytes) -> bool:
    return b"\\nLens " in request[-2000:]


def added_lines(request: bytes) -> tuple[str, list[int]]:
    """The first file that a finder is shown, and the numbers of its added lines."""
    _, file, rows, *_ = FILE.split(request, maxsplit=2)
    return file.decode(), [int(number) for number in ADDED_LINE.findall(rows)]


def findings(file: str, lines: Iterable[int], quote: str = "") -> str:
    """They are critical, so their votes need not wait until every part is read."""
    claim = {
        "quote": quote,
        "title": "Unchecked input",
        "summary": "It is not checked.",
        "advice": "Check it.",
        "lookUp": [],
        "category": "CWE-20",
        "severity": "critical",
    }
    entries = [{"file": file, "line": line, **claim} for line in lines]
    return json.dumps({"findings": entries})
