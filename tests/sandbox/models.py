"""Scripted models. Each asks for one shell command, is told what it printed, and says that it is done."""

import base64
import hashlib
import json

from wsproto.connection import SERVER, Connection
from wsproto.events import TextMessage

DONE = "All done."


class Model:
    def __init__(self, command):
        self.command, self.heard, self.logins = command, [], set()

    def claude(self, visit):
        asked = json.loads(visit.body)
        blocks = [it for turn in asked["messages"] for it in turn["content"] if isinstance(it, dict)]
        results = [it["content"] for it in blocks if it["type"] == "tool_result"]
        if self._calls(visit, results, any(tool.get("name") == "Bash" for tool in asked.get("tools", []))):
            block = {"type": "tool_use", "id": "toolu_1", "name": "Bash", "input": {}}
            delta = {"type": "input_json_delta", "partial_json": json.dumps({"command": self.command})}
        else:
            block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": DONE}
        usage = {"input_tokens": 1, "output_tokens": 1}
        message = {"id": f"msg_{len(results)}", "role": "assistant", "model": asked["model"], "content": []}
        ending = {"stop_reason": "tool_use" if "id" in block else "end_turn"}
        events = [
            {"type": "message_start", "message": message | {"type": "message", "usage": usage}},
            {"type": "content_block_start", "index": 0, "content_block": block},
            {"type": "content_block_delta", "index": 0, "delta": delta},
            {"type": "content_block_stop", "index": 0},
            {"type": "message_delta", "delta": ending, "usage": usage},
            {"type": "message_stop"},
        ]
        _stream(visit, [f"event: {event['type']}\ndata: {json.dumps(event)}" for event in events])

    def codex(self, visit):
        """Only over a WebSocket."""
        key = visit.headers["Sec-WebSocket-Key"] + "258EAFA5-E914-47DA-95CA-C5AB0DC85B11"
        accept = base64.b64encode(hashlib.sha1(key.encode()).digest())
        visit.hang_up(b"HTTP/1.1 101 OK\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n")
        visit.wfile.write(b"Sec-WebSocket-Accept: %b\r\n\r\n" % accept)
        socket, text = Connection(SERVER), ""
        while data := visit.rfile.read1():
            socket.receive_data(data)
            for part in (event for event in socket.events() if isinstance(event, TextMessage)):
                text += part.data
                if part.message_finished:
                    for event in self._response(visit, json.loads(text)):
                        visit.wfile.write(socket.send(TextMessage(json.dumps(event))))
                    text = ""

    def _response(self, visit, asked):
        results = [it["output"] for it in asked["input"] if it.get("type") == "function_call_output"]
        if self._calls(visit, results, True):
            arguments = json.dumps({"cmd": self.command, "yield_time_ms": 30_000})
            item = {"type": "function_call", "call_id": "c1", "name": "exec_command", "arguments": arguments}
        else:
            item = {
                "type": "message",
                "role": "assistant",
                "content": [{"type": "output_text", "text": DONE}],
            }
        yield {"type": "response.created", "response": {"id": "resp_1"}}
        if asked.get("generate", True):
            yield {"type": "response.output_item.done", "item": item}
        yield {"type": "response.completed", "response": {"id": "resp_1"}}

    def gemini(self, visit):
        asked = json.loads(visit.body)["request"]
        parts = [part for turn in asked["contents"] for part in turn["parts"]]
        results = [part["functionResponse"] for part in parts if "functionResponse" in part]
        call = {"functionCall": {"name": "run_shell_command", "args": {"command": self.command}}}
        part = call if self._calls(visit, results, "tools" in asked) else {"text": DONE}
        answer = {"candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}]}
        _stream(visit, [f"data: {json.dumps({'response': answer})}"])

    def _calls(self, visit, results, has_tools):
        self.heard += map(str, results)
        self.logins |= {visit.headers[it] for it in ("Authorization", "X-Api-Key")} - {None}
        return has_tools and not results


def _stream(visit, events):
    visit.stream((f"{event}\n\n".encode() for event in events), {"Content-Type": "text/event-stream"})
