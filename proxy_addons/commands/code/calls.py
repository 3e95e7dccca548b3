"""What library calls do. A table's key is the libraries, then the functions or methods of theirs."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

from proxy_addons.commands.code.values import Closure, Reference, Value, text_of
from proxy_addons.commands.languages import Language
from proxy_addons.commands.loopback import is_loopback
from proxy_addons.commands.programs.effects import Code, Effect, Run, Script
from proxy_addons.commands.programs.http import is_write
from proxy_addons.commands.unknown import UNKNOWN
from proxy_addons.model.command_kinds import Kind


class Arguments(NamedTuple):
    positional: Sequence[Value]
    named: dict[str, Value]
    language: Language

    def get(self, position: int, name: str = "") -> Value | None:
        return self.positional[position] if position < len(self.positional) else self.named.get(name)


type Rule = Callable[[Arguments], Iterable[Effect]]


def _always(kind: Kind) -> Rule:
    return lambda _: [kind]


def _method(position: int) -> Rule:
    def effects(arguments: Arguments) -> Iterator[Effect]:
        method = arguments.get(position, "method")
        if isinstance(method, Reference) and method[-1].isupper():
            method = method[-1]  # HTTPMethod.GET
        if method and is_write(text_of(method)):
            yield Kind.CODE_WRITE

    return effects


def _urllib(arguments: Arguments) -> Iterator[Effect]:
    if arguments.get(1, "data"):
        yield Kind.CODE_WRITE


def _options(arguments: Arguments) -> Iterator[Effect]:
    """As fetch takes them: a method in an object, after the URL or in its place."""
    for options in arguments.positional:
        method = options.get("method") or options.get(":method") if isinstance(options, dict) else None
        if method and is_write(text_of(method)):
            yield Kind.CODE_WRITE
    first, second = arguments.get(0), arguments.get(1)
    spread = isinstance(second, dict) and UNKNOWN in second and "method" not in second
    if spread or second == UNKNOWN or isinstance(second, Reference):
        yield Kind.UNKNOWN
    elif isinstance(first, str) and first.upper() in ("POST", "PUT", "PATCH", "DELETE"):
        yield Kind.CODE_WRITE


def _pycurl(arguments: Arguments) -> Iterator[Effect]:
    option = arguments.get(0)
    name = option[-1] if isinstance(option, Reference) else ""
    if name == "CUSTOMREQUEST":
        yield from _method(1)(arguments)
    elif name in ("POST", "POSTFIELDS", "HTTPPOST", "UPLOAD", "PUT"):
        yield Kind.CODE_WRITE


def _octokit(arguments: Arguments) -> Iterator[Effect]:
    """A route is `POST /path`, or a path alone."""
    route = arguments.get(0)
    method, space, _ = text_of(route.get("method") if isinstance(route, dict) else route).partition(" ")
    if (space or method.isalpha()) and is_write(method):
        yield Kind.GITHUB_WRITE


def argv_of(values: Iterable[Value]) -> list[str]:
    items = (item for value in values for item in (value if isinstance(value, list) else [value]))
    return [text_of(item) for item in items if not isinstance(item, dict | Closure)]


def _subprocess(arguments: Arguments) -> Iterator[Effect]:
    command = (
        arguments.get(0, "args") or arguments.named.get("cmd") or arguments.named.get("command", UNKNOWN)
    )
    if isinstance(command, dict):
        command = command.get("cmd", UNKNOWN)
    if not isinstance(command, list):
        yield Code(text_of(command))
        return
    yield Run(argv := argv_of(command))
    if argv and arguments.named.get("shell"):
        yield Code(argv[0])


def _spawn(arguments: Arguments) -> Iterator[Effect]:
    """A program, then its arguments: one by one, in a list, or in an object's `args`."""
    options = next((value for value in arguments.positional if isinstance(value, dict)), {})
    argv = argv_of([*arguments.positional, options.get("args", [])])
    yield Code(" ".join(argv)) if options.get("shell") or len(argv) == 1 else Run(argv)


def _exec(skip: int) -> Rule:
    """The exec family repeats the program's name as its first argument."""

    def effects(arguments: Arguments) -> Iterator[Effect]:
        argv = argv_of(arguments.positional[skip:])
        yield Run(argv[:1] + argv[2:])

    return effects


def _eval(arguments: Arguments) -> Iterator[Effect]:
    yield Code(text_of(arguments.get(0)), arguments.language)


def _run_file(arguments: Arguments) -> Iterator[Effect]:
    yield Script(text_of(arguments.get(0)), arguments.language)


_PYTHON_HTTP = (
    "requests httpx aiohttp urllib3 niquests curl_cffi grequests requests_oauthlib cloudscraper treq"
)
_NODE_HTTP = "axios got ky superagent needle request request-promise undici ofetch $fetch wretch node-fetch"
_FETCHES = f"{_NODE_HTTP} fetch cross-fetch isomorphic-fetch Request"
_SUBPROCESS = "run call check_call check_output Popen getoutput getstatusoutput"
_S3_WRITES = """upload_file upload_fileobj put_object put copy_object delete_object delete_objects upload_part
    create_bucket delete_bucket putObject upload deleteObject PutObjectCommand DeleteObjectCommand Upload"""
_AWS = "boto3 aioboto3 aws-sdk @aws-sdk/client-s3 @aws-sdk/lib-storage @aws-sdk/client-ses"
_OCTOKIT = "octokit @octokit/rest @octokit/core @octokit/request @actions/github"
_SLACK_WRITES = "chat_postMessage chat_update files_upload_v2 postMessage uploadV2 send"

# An empty list of functions is a call of the library itself.
_TABLE: dict[tuple[str, str], Rule] = {
    (f"{_PYTHON_HTTP} {_NODE_HTTP}", "post put patch delete del postForm putForm patchForm"): _always(
        Kind.CODE_WRITE
    ),
    (_PYTHON_HTTP, "request Request stream build_request urlopen request_encode_body"): _method(0),
    ("http", "putrequest"): _method(0),
    ("http", "request"): lambda a: _method(0)(a) if a.language is Language.PYTHON else _options(a),
    ("httplib2", "request"): _method(1),
    ("urllib", "Request"): lambda arguments: (*_urllib(arguments), *_method(5)(arguments)),
    ("urllib", "urlopen open"): _urllib,
    ("urllib", "method="): _method(0),
    ("urllib", "data="): _always(Kind.CODE_WRITE),
    ("pycurl", "setopt"): _pycurl,
    (_FETCHES, ""): _options,
    (f"{_FETCHES} https http2 Bun", "request fetch Request create extend stream"): _options,
    ("XMLHttpRequest", "open"): _method(0),
    ("navigator", "sendBeacon"): _always(Kind.CODE_WRITE),
    ("smtplib aiosmtplib yagmail", "SMTP SMTP_SSL LMTP send sendmail send_message"): _always(Kind.EMAIL),
    ("nodemailer emailjs", "createTransport sendMail SMTPClient"): _always(Kind.EMAIL),
    ("django", "send_mail send_mass_mail mail_admins mail_managers"): _always(Kind.EMAIL),
    ("sendgrid @sendgrid/mail resend", "send"): _always(Kind.EMAIL),
    (_AWS, "send_email send_raw_email sendEmail SendEmailCommand"): _always(Kind.EMAIL),
    (_AWS, _S3_WRITES): _always(Kind.CLOUD_UPLOAD),
    ("google azure", "upload_from_filename upload_from_string upload_from_file upload_blob"): _always(
        Kind.CLOUD_UPLOAD
    ),
    ("@google-cloud/storage", "upload save createWriteStream"): _always(Kind.CLOUD_UPLOAD),
    ("huggingface_hub", "upload_file upload_folder create_commit create_repo"): _always(Kind.PUBLISH),
    ("git simple-git isomorphic-git pygit2 dulwich", "push pushTags"): _always(Kind.GIT_PUSH),
    ("github", "create_issue create_pull create_comment create_git_release merge edit"): _always(
        Kind.GITHUB_WRITE
    ),
    (_OCTOKIT, "create createComment createRelease update merge"): _always(Kind.GITHUB_WRITE),
    (_OCTOKIT, "request"): _octokit,
    ("slack_sdk slack_bolt @slack/web-api @slack/webhook", _SLACK_WRITES): _always(Kind.CODE_WRITE),
    ("paramiko asyncssh fabric ssh2 node-ssh pysftp", "connect Connection"): _always(Kind.REMOTE_SHELL),
    ("ftplib", "storbinary storlines"): _always(Kind.REMOTE_SHELL),
    ("socket", "connect connect_ex create_connection sendto"): _always(Kind.RAW_SOCKET),
    ("asyncio telnetlib", "open_connection Telnet"): _always(Kind.RAW_SOCKET),
    ("net tls dgram Deno Bun", "connect createConnection connectTls createSocket"): _always(Kind.RAW_SOCKET),
    ("subprocess pexpect pty", f"{_SUBPROCESS} spawn"): _subprocess,
    ("os", "system popen"): _subprocess,
    ("os", "execl execle execlp execlpe execv execve execvp execvpe posix_spawn posix_spawnp"): _exec(0),
    ("os", "spawnl spawnlp spawnv spawnvp spawnve spawnvpe"): _exec(1),
    ("asyncio", "create_subprocess_shell"): _subprocess,
    ("asyncio", "create_subprocess_exec"): _spawn,
    ("child_process shelljs", "exec execSync"): _subprocess,
    ("child_process", "spawn spawnSync execFile execFileSync"): _spawn,
    ("execa cross-spawn $", ""): _spawn,
    ("execa cross-spawn zx bun Bun", "execa execaSync execaCommand execaCommandSync sync $"): _spawn,
    ("Deno", "Command"): _spawn,
    ("Bun bun Deno", "spawn spawnSync run"): _subprocess,
    ("child_process runpy", "fork run_path"): _run_file,
    ("eval exec Function", ""): _eval,
    ("vm", "runInThisContext runInNewContext runInContext"): _eval,
}
_RULES = {
    (library, function): rule
    for (libraries, functions), rule in _TABLE.items()
    for library in libraries.split()
    for function in functions.split() or [""]
}
LIBRARIES = {library for library, _ in _RULES}
NO_CLIENTS = {
    *("Map", "Set", "caches", "fastapi", "starlette", "flask", "django", "rest_framework", "supertest"),
    *("responses", "respx", "requests_mock", "aioresponses", "httpretty", "nock", "msw"),
}
"""Collections, test clients and mocks. Their `post` and `delete` send nothing."""

_CLIENT = re.compile(r"(?i)session|client|^http|^api$|axios")
_RESULTS = {
    *("get", "json", "read", "text", "data", "headers", "body", "content", "cookies", "params"),
    *("log", "status", "branch", "tags"),
}


def rule_for(callee: Reference) -> Rule | None:
    library, *path = callee
    if library == "sh" and path:
        return lambda arguments: [Run([*path, *argv_of(arguments.positional)])]
    if not _RESULTS.isdisjoint(path[:-1]) or callee[:2] == ("aiohttp", "web"):
        return None
    rule = _RULES.get((library, path[-1] if path else ""))
    return rule and partial(_unless_local, rule, path[-1:] == ["sendto"])


def _unless_local(rule: Rule, place_is_last: bool, arguments: Arguments) -> Iterable[Effect]:
    """The place comes first, or after a method: a URL, a host, or a host and its port."""
    values = [*arguments.positional[-1 if place_is_last else 0 :], arguments.named.get("url", "")]
    place = next(
        (each for each in values if not (isinstance(each, str) and each.isupper() and each.isalpha())), ""
    )
    if isinstance(place, dict):
        place = place.get("host") or place.get("hostname") or place.get("url", "")
    local = is_loopback(text_of(place[0] if isinstance(place, list) and place else place))
    return [
        effect for effect in rule(arguments) if not (local and effect in (Kind.CODE_WRITE, Kind.RAW_SOCKET))
    ]


def looks_like_write(owner: str, method: str, arguments: Arguments) -> bool:
    """For an object of unknown origin: `anything.post("https://...")` or `session.post(url)`."""
    if method not in ("post", "put", "patch", "delete"):
        return False
    first = text_of(arguments.get(0, "url"))
    if is_loopback(first):
        return False
    is_route = any(isinstance(value, Closure) for value in arguments.positional)
    return first.startswith(("http://", "https://")) or (
        method == "post" and bool(_CLIENT.search(owner)) and not first.startswith("/") and not is_route
    )
