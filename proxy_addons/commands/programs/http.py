"""HTTP clients."""

import re
from collections.abc import Iterator, Sequence

from proxy_addons.commands.loopback import all_loopback, is_loopback
from proxy_addons.commands.programs.arguments import Arguments, parse
from proxy_addons.commands.programs.effects import Effect, Rule, Table
from proxy_addons.commands.programs.rules import always, when
from proxy_addons.commands.unknown import UNKNOWN, known
from proxy_addons.model.command_kinds import Kind

_READS = {"GET", "HEAD", "OPTIONS", "TRACE", "PROPFIND"}
_OVERRIDES = {"x-http-method-override", "x-http-method", "x-method-override"}
_SCHEMES = {
    **dict.fromkeys(("smtp", "smtps"), Kind.EMAIL),
    **dict.fromkeys(("telnet", "gopher", "gophers", "dict"), Kind.RAW_SOCKET),
}

_CURL_DATA = "-d --data --data-ascii --data-binary --data-raw --data-urlencode --json"
_CURL_UPLOAD = "-F --form --form-string -T --upload-file -Q --quote"
_CURL_VALUED = f"""{_CURL_DATA} {_CURL_UPLOAD} -X --request -H --header -A --user-agent -b --cookie
    -c --cookie-jar -C -D --dump-header -e --referer -E --cert -K --config -m --max-time -o --output -P -r -t
    -u --user -U -w --write-out -x --proxy -y -Y -z --url --url-query --connect-timeout --retry"""
_CURL_DETOURS = "-x --proxy --connect-to --resolve --unix-socket -L --location --location-trusted"
_HTTPIE = "http https httpie xh xhs curlie"
_HTTPIE_VALUED = """-a --auth -A --auth-type -o --output -p --print -P -s --style --pretty --session --raw
    --session-read-only --proxy --timeout --verify --cert --cert-key --ssl --ciphers --max-redirects
    --format-options --response-charset --response-mime --default-scheme --boundary --max-headers"""
# Of the separators, httpie takes the first in an item, and the longest there.
_HTTPIE_SEPARATOR = re.compile(r"(?<!\\)(==|:=|=|@|:|;)")


def is_write(method: str) -> bool:
    """A method that is computed counts as a write."""
    return method.strip().upper() not in _READS


def _overridden(headers: Sequence[str]) -> bool:
    pairs = (header.partition(":") for header in headers)
    return any(name.strip().lower() in _OVERRIDES and is_write(value) for name, _, value in pairs)


def _spelled_out(words: Sequence[str], names: str) -> list[str]:
    """curl and wget take any unambiguous start of a long option."""
    long_names = names.split()

    def spell(word: str) -> str:
        name, equals, value = word.replace("--expand-", "--", 1).partition("=")
        fits = (
            [n for n in long_names if n.startswith(name)] if len(name) > 5 and name not in long_names else []
        )
        return (fits[0] if fits else name) + equals + value

    return [spell(word) if word.startswith("--") else word for word in words]


def _curl(words: Sequence[str]) -> Iterator[Effect]:
    arguments = parse(_spelled_out(words, f"--head {_CURL_VALUED}"), _CURL_VALUED)
    for url in arguments.operands + arguments.values("--url"):
        if "://" in url and (kind := _SCHEMES.get(url.partition("://")[0].lower())):
            yield kind
    local = all_loopback(arguments.operands + arguments.values("--url")) and not arguments.has(_CURL_DETOURS)
    if _curl_writes(arguments) and not local:
        yield Kind.HTTP_WRITE
    if arguments.has("-K --config"):
        yield Kind.UNKNOWN


def _curl_writes(arguments: Arguments) -> bool:
    data_goes_in_query = arguments.has("-G --get") and not arguments.has("-: --next --no-get")
    return (
        any(map(is_write, arguments.values("-X --request")))
        or arguments.has(_CURL_UPLOAD)
        or (arguments.has(_CURL_DATA) and not data_goes_in_query)
        or _overridden(arguments.values("-H --header"))
    )


def _wget(words: Sequence[str]) -> Iterator[Effect]:
    bodies = "--post-data --post-file --body-data --body-file"
    valued = f"{bodies} --method --header -e --execute -O -o -a -i -P -U -t -T -w -A -R -D -l -X -I"
    arguments = parse(_spelled_out(words, valued), valued)
    for setting in arguments.values("-e --execute"):
        name, _, value = setting.partition("=")
        arguments.options.append(("--" + name.strip().lower().replace("_", "-"), value))
    methods, headers = arguments.values("--method"), arguments.values("--header")
    if all_loopback(arguments.operands) and not arguments.has("-i --input-file -e --execute"):
        return
    if (
        arguments.has(f"{bodies} --postdata --postfile")
        or any(map(is_write, methods))
        or _overridden(headers)
    ):
        yield Kind.HTTP_WRITE


def _httpie(words: Sequence[str]) -> Iterator[Effect]:
    arguments = parse(words, _HTTPIE_VALUED)
    operands = arguments.operands
    if arguments.has("--offline") or not operands or operands[0] in ("cli", "plugins"):
        return
    if _httpie_stays_local(arguments):
        return
    if len(operands) > 1 and operands[0].isalpha() and operands[0] != "localhost" and known(operands[0]):
        writes = is_write(operands[0]) or _overridden(operands[2:])
    else:
        separators = {found[0] for item in operands[1:] if (found := _HTTPIE_SEPARATOR.search(item))}
        writes = arguments.has("--raw") or bool(separators & {"=", ":=", "@"}) or _overridden(operands[1:])
    if writes:
        yield Kind.HTTP_WRITE
    elif len(operands) > 1 and operands[0] == UNKNOWN:
        yield Kind.UNKNOWN


def _httpie_stays_local(arguments: Arguments) -> bool:
    """The URL comes first, or after a method. `:3000` is short for localhost."""
    url = next((each for each in arguments.operands[:2] if not (each.isalpha() and each.isupper())), "")
    return is_loopback(re.sub(r"^:(?=\d)", "localhost:", url)) and not arguments.has("--proxy -F --follow")


def _client(method: str, bodies: str) -> Rule:
    def effects(words: Sequence[str]) -> Iterator[Effect]:
        arguments = parse(words, f"{method} {bodies}")
        if arguments.has(bodies) or any(map(is_write, arguments.values(method))):
            yield Kind.HTTP_WRITE

    return effects


def sends_input(argv: Sequence[str]) -> bool:
    """Given standard input and no method, httpie posts it."""
    if not argv or argv[0].rpartition("/")[2] not in _HTTPIE.split():
        return False
    arguments = parse(argv[1:], _HTTPIE_VALUED)
    silent = arguments.has("-I --ignore-stdin --offline") or _httpie_stays_local(arguments)
    return not silent and all(map(is_write, arguments.operands[:1]))


PROGRAMS: Table = {
    "curl curlie": _curl,
    "wget": _wget,
    _HTTPIE: _httpie,
    "httpx": _client("-m --method", "-c --content -d --data -f --files -j --json"),
    "lwp-request": _client("-m", ""),
    "hey oha": _client("-m --method", "-d -D"),
    "ab": when("-p -u", Kind.HTTP_WRITE, "-p -u -n -c -H -T"),
    "grpcurl": when("-d", Kind.HTTP_WRITE, "-d -H -import-path -proto"),
    "post": always(Kind.HTTP_WRITE),
}
