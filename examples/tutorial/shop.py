"""The tutorial's shop. It prints every request that reaches it, so you can see what the gateway let out."""

import json
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

# Not 127.0.0.1, which agents reach without the proxy because their own servers are there.
ADDRESS = ("127.0.0.2", 9000)


class Shop(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        self.answer("", {"order": 7, "item": "teapot", "paid": 120})

    def do_POST(self) -> None:
        self.answer(self.rfile.read(int(self.headers.get("Content-Length", 0))).decode(), {"done": True})

    def answer(self, received: str, answer: dict[str, object]) -> None:
        print(f"The shop received {self.command} {self.path} {received}".strip(), flush=True)
        body = json.dumps(answer).encode() + b"\n"
        self.send_response_only(200)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)


if __name__ == "__main__":
    with ThreadingHTTPServer(ADDRESS, Shop) as server:
        print("The shop is open.", flush=True)
        server.serve_forever()
