"""Coverage-guided fuzzing of our parsers. With atheris: python -m tests.fuzz TARGET -max_total_time=45"""

import ast
import gzip
import json
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

if __name__ == "__main__":
    import atheris

    atheris.instrument_imports(include=["proxy_addons", "h11", "python_multipart", "graphql"]).__enter__()

import brotli
from mitmproxy import connection, http, options
from mitmproxy.net.http.http1 import read_request_head
from mitmproxy.proxy import commands, events
from mitmproxy.proxy.context import Context
from mitmproxy.proxy.layers.http._events import RequestEndOfMessage, RequestHeaders

from proxy_addons.commands import Checker, Language
from proxy_addons.decision.judge import Judge
from proxy_addons.engine import http2_heads
from proxy_addons.engine.http1 import FromClient, FromOrigin
from proxy_addons.engine.messages import request_head
from proxy_addons.formats import grpc, protobuf
from proxy_addons.formats.content import FORM, Content, Unreadable
from proxy_addons.formats.encoding import Undecodable, decode, take, zstd
from proxy_addons.formats.readings import readings
from proxy_addons.model.target import INTERNAL, Target
from proxy_addons.model.verdict import Stop
from proxy_addons.policy import PolicyError, parse_policy
from proxy_addons.screens.normal import normalise
from proxy_addons.services import git
from proxy_addons.services.fingerprint import fingerprint
from tests.asking import JSON, MULTIPART, NEW, ask, judge, multipart, packets, push

PROJECT = Path(__file__).parents[1]
TOOLS = (PROJECT / "examples/tools.yaml").read_text()
OPTIONS = options.Options()


@dataclass
class Parser:
    read: Callable[..., object]
    """Takes the input's bytes, after one of `ways`."""
    seeds: Sequence[str | bytes | dict]
    raises: tuple[type[Exception], ...] = ()
    ways: Sequence[object] = (None,)
    """An input's first byte picks one."""

    def __call__(self, data):
        with suppress(*self.raises):
            self.read(self.ways[sum(data[:1]) % len(self.ways)], data[1:])

    def corpus(self):
        texts = (json.dumps(seed) if isinstance(seed, dict) else seed for seed in self.seeds)
        seeds = [text.encode(errors="replace") if isinstance(text, str) else text for text in texts]
        return [bytes([way]) + seed for way in range(len(self.ways)) for seed in seeds]


def strings_in(tests):
    """Every string in some test files."""
    trees = (ast.parse(path.read_text()) for path in sorted(PROJECT.glob(f"tests/{tests}")))
    values = (node.value for tree in trees for node in ast.walk(tree) if isinstance(node, ast.Constant))
    return [text for value in values if isinstance(value, str) for text in value.split("\n    ")]


def as_text(data):
    return data.decode(errors="surrogateescape")


def pieces(data, size):
    return [data[start : start + size] for start in range(0, len(data), size)]


def script(language, data):
    verdict = Checker(read_file={"x.sh": as_text(data)}.get).script(as_text(data), language)
    assert verdict.message.isprintable()


def http1(side, size, data):
    client = connection.Client(peername=("", 0), sockname=("", 0), state=connection.ConnectionState.OPEN)
    layer, queue = side(Context(client, OPTIONS)), [events.Start()]
    if side is FromOrigin:
        queue += RequestHeaders(1, request_head(b"GET", b"/", http.Headers()), False), RequestEndOfMessage(1)
    queue += [events.DataReceived(layer.conn, piece) for piece in pieces(data, size)]
    queue += [events.ConnectionClosed(layer.conn)]
    while queue:
        for command in layer.handle_event(queue.pop(0)):
            if isinstance(command, commands.OpenConnection):
                queue.insert(0, events.OpenConnectionCompleted(command, None))
            elif isinstance(command, commands.CloseConnection):
                queue.clear()


def http2_head(read, data):
    """Fields are parted by bars. A request that is accepted must be the same single request in HTTP/1."""
    head = read([line.partition(b" ")[::2] for line in data.split(b"|")])
    if isinstance(head, http.Request):
        line = b"%s %s HTTP/1.1\r\n" % (head.data.method, head.data.path)
        again = read_request_head((line + bytes(head.headers)).removesuffix(b"\r\n").split(b"\r\n"))
        assert (again.data.path, len(again.headers.fields)) == (head.data.path, len(head.headers.fields))


def grpc_stream(size, data):
    unframer = grpc.Unframer("gzip")
    messages = [b"".join(each) for piece in pieces(data, size) for each in unframer.feed(piece)]
    assert messages == [b"".join(each) for each in grpc.Unframer("gzip").feed(data)]


def url(base, data):
    target = Target.parse(as_text(data), base)
    assert Target.parse(target.url).origin == target.origin


def read_in_every_way(kind, data):
    """A path, a header and a body, a line each."""
    path, header, body = [*data.decode("latin-1").split("\n", 2), "", ""][:3]
    name, _, value = header.partition(":")
    assert readings(Content(ask(f"POST a.com/{path}", body.encode("latin-1"), kind, {name: value})))


def fields(kind, data):
    """A query, then the body."""
    query, _, body = data.partition(b"\n")
    content = Content(ask(f"POST a.com/?{query.decode('latin-1')}", body, kind))
    for name in list(content.body or {})[:4]:
        content.values(f"body.{name}"), content.values(f"query.{name}")
    fingerprint(content.request)


def decompress(coding, data):
    take(decode(pieces(data, 7), coding), 1 << 20)


def decide(way, data):
    line, kind = way
    if line.endswith("?"):
        line, data = line + data.decode("latin-1"), b""
    request = ask(line, data, kind)
    judge().decide(request), fingerprint(request)


def call(name, data):
    gateway = judge(TOOLS.replace("version: 1", ""))
    gateway.decide(gateway.tools.normalise(ask(f"POST {INTERNAL}/{name}", data, JSON)))


def write_to(_, data):
    call("tools/gmail_send", {"to": [as_text(data)], "subject": as_text(data), "body": "Hello"})


CHUNKED = b"Transfer-Encoding: chunked\r\n\r\n2;a=b\r\nhi\r\n0\r\nTrailer: x\r\n\r\n"
BODIES = [CHUNKED, b"Content-Length: 2\r\nConnection: close\r\n\r\nhi", b"Upgrade: websocket\r\n\r\nhi"]
FIELDS = [
    '{"_method": "PUT", "a": [{"b": 1.5}, {"b": null}]}',
    "_method=PUT&a[0][b]=1;c=%2F",
    multipart(('name="_method"', "PUT"), ('name="a[b]"; filename="c"', "d")),
]
MAIL = "To: A <a@b.com>, c@d.com\r\nBcc: =?utf-8?q?e?= <e@f.com>\r\nSubject: Hi\r\n\r\nHello"
GMAIL, REPOSITORY = "POST gmail.googleapis.com", "POST github.com/a/b.git"
FILES = [{"path": "a", "content": "b"}]
PROTOBUF = b"\n\x07\n\x05hello\x10\x96\x01\x1d1234\x22\x02\xff\0"
PACKED = gzip.compress(PROTOBUF, mtime=0)

PARSERS = {
    "commands": Parser(script, strings_in("commands/test_*.py"), ways=list(Language)),
    "requests": Parser(
        partial(http1, FromClient),
        [line + body for line in (b"POST / HTTP/1.1\r\n", b"CONNECT a:1 HTTP/1.0\r\n") for body in BODIES],
        ways=[1, 7, 9999],
    ),
    "responses": Parser(
        partial(http1, FromOrigin),
        [
            b"HTTP/1.1 100 Go\r\n\r\nHTTP/1.1 %d OK\r\n%b" % (status, body)
            for status in (101, 200, 204)
            for body in BODIES
        ],
        ways=[1, 7, 9999],
    ),
    "http2-heads": Parser(
        http2_head,
        [
            ":method GET|:scheme https|:authority a.com|:path /a?b|cookie a=1|cookie b=2|content-length 2",
            ":status 200|content-length 2|link </a>",
            "grpc-status 0",
        ],
        (http2_heads.BadHead,),
        [http2_heads.read_request, http2_heads.read_response, http2_heads.read_trailers],
    ),
    "grpc": Parser(
        grpc_stream,
        [grpc.framed(PROTOBUF) * 2, b"\1" + grpc.framed(PACKED)[1:] + grpc.framed(b"")],
        (Undecodable,),
        [1, 7, 9999],
    ),
    "protobuf": Parser(
        lambda read, data: read(data), [PROTOBUF], ways=[protobuf.read_message, protobuf.strings_in]
    ),
    "urls": Parser(
        url,
        ["https://a:b@Bücher.example.:443/a/../%2e?q#f", "http://[::ffff:1.2.3.4]:80/", "//0x7f.1/", "../a"],
        (Stop,),
        [None, "https://a.com/b/c"],
    ),
    "readings": Parser(
        read_in_every_way,
        [f"a/..%2Fb;c//%252e\\?_method=GET\nX-Original-URL:/a/..;/b\n{body}" for body in FIELDS],
        (Stop,),
        [JSON, FORM, MULTIPART],
    ),
    "content": Parser(
        fields, [f"a.b=1&c\n{body}" for body in FIELDS], (Unreadable,), [JSON, FORM, MULTIPART]
    ),
    "encoding": Parser(
        decompress,
        [
            each(text)
            for each in (partial(gzip.compress, mtime=0), brotli.compress, zstd.compress)
            for text in (b"tea " * 30_000, gzip.compress(b"tea", mtime=0))
        ],
        (Undecodable,),
        ["gzip", "deflate", "br", "zstd", "gzip, br", "deflate, zstd"],
    ),
    "git": Parser(
        decide,
        [
            push("main", "refs/tags/v1", options=["ci.skip"]).body.data,
            packets("command=fetch\n", "agent=git/2\n", f"want {NEW}\n", "done\n", None),
            {"operation": "download", "ref": {"name": "main"}, "objects": [{"oid": "a" * 64, "size": 1}]},
        ],
        ways=[
            (f"{REPOSITORY}/git-receive-pack", git.PUSH),
            (f"{REPOSITORY}/git-upload-pack", git.FETCH),
            (f"{REPOSITORY}/info/lfs/objects/batch", git.LFS),
        ],
    ),
    "graphql": Parser(
        decide,
        [
            {
                "query": 'fragment F on M { a(b: "\\u00e9") } mutation M { ...F ... { c } }',
                "operationName": "M",
            },
            {"query": "query Q($a: [Int!] = [1]) { b @c }", "variables": {"a": 1}, "extensions": {}},
            "query=%7Ba%7D&operationName=Q",
        ],
        ways=[("POST api.github.com/graphql", JSON), ("GET gitlab.com/api/graphql?", None)],
    ),
    "mcp": Parser(
        decide,
        [
            {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "a", "arguments": {}}},
            '[{"jsonrpc": "2.0", "method": "tools/list"}, {"jsonrpc": "2.0", "result": {}}]',
        ],
        ways=[("POST mcp.notion.com/mcp", JSON)],
    ),
    "mail": Parser(
        decide,
        [MAIL, {"raw": "VG86IGFAYi5jb20NCg0KSGk"}],
        ways=[
            (f"{GMAIL}/upload/gmail/v1/users/me/messages/send", "message/rfc822"),
            (f"{GMAIL}/gmail/v1/users/me/messages/send", JSON),
        ],
    ),
    "policy": Parser(
        lambda _, data: Judge(parse_policy(b"version: 1\n" + data)),
        [
            TOOLS.replace("version: 1", ""),
            *(f"rules: !!{tag} x" for tag in ("int", "bool", "timestamp", "binary", "set")),
            r'"\ud800": 1',
            r'rules: "\UFFFFFFFF"',
            *strings_in("policy/test_*.py"),
            *strings_in("rules/test_rulebook.py"),
        ],
        (PolicyError,),
    ),
    "tools": Parser(
        call,
        [
            {"owner": "a", "repo": "b", "branch": "c", "title": "d", "files": FILES},
            {"to": ["A <a@b.com>", '"c d"@e.com'], "subject": "Café", "body": "Hello"},
            {"name": "a/b", "content": "c"},
            {"url": "https://a.com/b?c", "body": "{}", "method": "PUT"},
            {"amount": 1.5e3, "to": [None]},
        ],
        (Stop,),
        ["tools/github_open_pr", "tools/gmail_send", "tools/save_to_library", "tools/web_write", "calls/pay"],
    ),
    "recipients": Parser(write_to, ["A (b) <c@[1.2.3.4]>, d: e@f;", ".@[:>", '")@,":"'], (Stop,)),
    "normalising": Parser(lambda _, data: normalise(as_text(data)), strings_in("screens/test_normal.py")),
}

if __name__ == "__main__":
    parser = PARSERS[sys.argv.pop(1)]
    with TemporaryDirectory() as corpus:
        for number, seed in enumerate(parser.corpus()):
            parser(seed)  # so that what is imported late is not instrumented against the clock
            Path(corpus, str(number)).write_bytes(seed)
        atheris.Setup([*sys.argv, "-timeout=5", corpus], parser)
        atheris.Fuzz()
