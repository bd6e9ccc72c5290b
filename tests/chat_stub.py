"""An OpenAI-compatible chat endpoint on this machine, whose replies a test dictates."""

import json
import math
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


def completion(text, **chances):
    """`chances` are those of the first token's alternatives, named as in p0=0.9."""
    top = [{"token": f" {name[1:]}", "logprob": math.log(chance)} for name, chance in chances.items()]
    logprobs = {"content": [{"token": text, "top_logprobs": top}]} if top else None
    choice = {"message": {"content": text}, "logprobs": logprobs, "finish_reason": "stop"}
    return 200, {}, {"model": "stub-1", "choices": [choice], "usage": {"total_tokens": 100}}


class ChatStub:
    """It gives the replies in `script` first, as status, headers and body, and then `answer(left, right)`."""

    def __init__(self):
        self.script, self.requests = [], []
        self.answer = lambda left, right: completion("2", p2=0.6, p0=0.2, pThe=0.2)
        stub = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                sent = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
                pair = json.loads(sent["messages"][-1]["content"])
                about = {"path": self.path, "key": self.headers["Authorization"], "time": time.monotonic()}
                stub.requests.append({**sent, **about, "pair": pair})
                status, headers, body = stub.script.pop(0) if stub.script else stub.answer(**pair)
                data = body if isinstance(body, bytes) else json.dumps(body).encode()
                self.send_response(status)
                for name, value in {**headers, "Content-Length": len(data)}.items():
                    self.send_header(name, str(value))
                self.end_headers()
                self.wfile.write(data)

            def log_message(self, *arguments):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self._server.server_port}/v1"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *error):
        self._server.shutdown()
        self._server.server_close()
