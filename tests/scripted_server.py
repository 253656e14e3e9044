"""An OpenAI-compatible server on loopback, whose replies come from a function."""

import json
import threading
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass(frozen=True)
class Response:
    """What a script returns in place of a text, to send something else than a plain completion."""

    status: int
    body: object
    headers: dict = field(default_factory=dict)


HANG_UP = object()
"""What a script returns to drop the connection."""


def completion(content, finish_reason="stop", prompt_tokens=10, **message):
    choice = {"message": {"role": "assistant", "content": content, **message}, "finish_reason": finish_reason}
    usage = {"prompt_tokens": prompt_tokens, "completion_tokens": len(content or "") // 4 + 1}
    return {"model": "scripted", "choices": [choice], "usage": usage}


class ScriptedServer(ThreadingHTTPServer):
    """`with ScriptedServer(lambda messages: "text") as server:` serves at `server.url`.

    `messages` is the request's list of `{"role", "content"}`. The script is called from many threads.
    `requests` holds the body of each request that was answered with a text; `keys` has every Authorization header.
    """

    request_queue_size = 128

    def __init__(self, script):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.script = script
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.requests = []
        self.keys = []

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.keys.append(self.headers["Authorization"])
        if self.path == "/v1/chat/completions":
            answer = self.server.script(body["messages"])
        else:
            answer = Response(404, {"detail": "Not Found"})
        if answer is HANG_UP:
            return
        if isinstance(answer, str):
            self.server.requests.append(body)
            size = sum(len(message["content"]) for message in body["messages"])
            answer = Response(200, completion(answer, prompt_tokens=size // 4 + 1))
        content = answer.body if isinstance(answer.body, bytes) else json.dumps(answer.body).encode()
        headers = {"Content-Type": "application/json", "Content-Length": len(content), **answer.headers}
        with suppress(ConnectionError):  # tests kill their clients
            self.send_response(answer.status)
            for name, value in headers.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(content)

    def log_message(self, *_):
        pass
