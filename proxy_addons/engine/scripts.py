"""Loads users' addons, which mitmproxy calls scripts, and calls their hooks."""

import difflib
import importlib
import inspect
import sys
import traceback
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, redirect_stdout
from contextvars import ContextVar
from pathlib import Path
from types import ModuleType, SimpleNamespace
from typing import Any, NamedTuple

from mitmproxy import ctx, hooks, http, optmanager
from mitmproxy.addonmanager import Loader, traverse
from mitmproxy.proxy import layers, server_hooks  # noqa: F401  (importing a hook puts it in `all_hooks`)

from proxy_addons.model.verdict import Reason, Stop, fail
from proxy_addons.policy import PolicyError
from proxy_addons.policy.addons import Addon
from proxy_addons.telemetry.log import log_bug

CALLED = (
    *("load", "configure", "running", "done"),
    *("requestheaders", "request", "responseheaders", "response", "error", "websocket_message"),
)

_options: ContextVar[optmanager.OptManager] = ContextVar("options")
_running: dict[str, optmanager.OptManager] = {}
"""By an option's name, for an addon's own threads, which have no context."""
_loaded: set[Path] = set()


class _OptionsInUse:
    """mitmproxy has one `ctx.options`. During a reload there are two sets of addons, each with its own."""

    def __getattr__(self, name: str) -> Any:
        return getattr(_options.get(_running.get(name)), name)

    def __contains__(self, name: str) -> bool:
        return name in _options.get(_running)


ctx.options = _OptionsInUse()  # type: ignore[assignment]


class _Hook(NamedTuple):
    function: Callable[..., Any]
    options: optmanager.OptManager
    addon: str

    async def call(self, *args: object) -> None:
        _options.set(self.options)
        if inspect.isawaitable(pending := self.function(*args)):
            await pending


class Scripts:
    def __init__(self, entries: Sequence[Addon]) -> None:
        """Raises PolicyError if one of them can't be loaded, or has a hook that would never be called."""
        self.files: list[Path] = []
        self._hooks: dict[str, list[_Hook]] = {}
        for entry in entries:
            with _reporting(str(entry.path or entry.module)), redirect_stdout(sys.stderr):
                self._load(entry)

    def __bool__(self) -> bool:
        return bool(self._hooks)

    def has(self, name: str) -> bool:
        return name in self._hooks

    async def run(self, name: str, flow: http.HTTPFlow) -> None:
        """Until one of them kills the flow. Raises `Stop` if one of them fails."""
        for hook in self._hooks.get(name, ()):
            try:
                await hook.call(flow)
            except Stop:
                raise
            except (Exception, SystemExit) as error:
                log_bug("addon")
                problem = f"The addon {hook.addon} failed in `{name}` ({type(error).__name__})."
                raise Stop(fail(Reason.GATEWAY_ERROR, f"{problem} Tell the user.")) from None
            if flow.error and name != "error":
                return

    async def announce(self, name: str) -> None:
        """`running` or `done`."""
        if name == "running":
            _running.update(
                {key: it.options for it in self._hooks.get("load", ()) for key in it.options._options}
            )
        for hook in self._hooks.get(name, ()):
            try:
                await hook.call()
            except (Exception, SystemExit):
                log_bug("addon")

    def _load(self, entry: Addon) -> None:
        options = optmanager.OptManager()
        _options.set(options)
        module = _from_file(entry.path) if entry.path else importlib.import_module(entry.module or "")
        self.files += map(Path, getattr(module, "__path__", None) or [module.__file__ or ""])
        _loaded.update(self.files)
        found = [pair for each in traverse([module]) for pair in _hooks_of(each)]  # type: ignore[no-untyped-call]
        if not found:
            raise PolicyError("it has no hook. Define one, or list your objects in `addons = [...]`.")
        loader = Loader(SimpleNamespace(options=options))  # type: ignore[no-untyped-call]
        for load in (hook for name, hook in found if name == "load"):
            load(loader)
        if unknown := entry.options.keys() - options.keys():  # type: ignore[no-untyped-call]
            raise PolicyError(f"it has no option named '{min(unknown)}'.")
        options.update(**entry.options)  # type: ignore[no-untyped-call]
        addon = entry.path.name if entry.path else module.__name__
        for name, hook in found:
            if name == "configure":
                hook(options.keys())  # type: ignore[no-untyped-call]
            self._hooks.setdefault(name, []).append(_Hook(hook, options, addon))


def is_script(file: str) -> bool:
    return any(map(Path(file).is_relative_to, _loaded))


def _from_file(path: Path) -> ModuleType:
    """From its source alone: a cached .pyc beside it is not protected from the agent as the file is."""
    module = ModuleType(f"holdgate_addon_{path.stem}")
    module.__file__ = str(path)
    sys.modules[module.__name__] = module  # dataclasses look a class's module up
    exec(compile(path.read_bytes(), path, "exec", dont_inherit=True), vars(module))
    return module


def _hooks_of(addon: object) -> Iterator[tuple[str, Callable[..., Any]]]:
    if inspect.isclass(addon):
        raise PolicyError(f"`addons` lists the class {addon.__name__}. List {addon.__name__}() instead.")
    for name in dir(addon):
        if name.startswith("_") or not inspect.isroutine(inspect.getattr_static(addon, name, None)):
            continue
        hook = getattr(addon, name)
        if hook.__module__ in sys.stdlib_module_names:  # such as `from logging import error`
            continue
        if name in ("load", "configure") and inspect.iscoroutinefunction(hook):
            raise PolicyError(f"`{name}` can't be async.")
        if name in CALLED:
            yield name, hook
        elif name in hooks.all_hooks:
            raise PolicyError(f"the gateway never calls `{name}`. It calls {', '.join(CALLED)}.")
        elif meant := difflib.get_close_matches(name, CALLED[4:], 1, 0.9):
            raise PolicyError(
                f"`{name}` is not a hook. Name it `{meant[0]}`, or `_{name}` if it is a helper."
            )


@contextmanager
def _reporting(source: str) -> Iterator[None]:
    try:
        yield
    except PolicyError as error:
        raise PolicyError(f"addons: {source}: {error}") from None
    except (Exception, SystemExit) as error:
        lines = [
            f":{frame.lineno}"
            for frame in traceback.extract_tb(error.__traceback__)
            if frame.filename == source
        ]
        raise PolicyError(f"addons: {source}{''.join(lines[-1:])}: {type(error).__name__}: {error}") from None
