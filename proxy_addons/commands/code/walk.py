"""Goes through a program in order, down every branch and into its own functions."""

from collections.abc import Callable, Sequence
from typing import Any

from proxy_addons.commands.code import calls, nodes
from proxy_addons.commands.code.calls import Arguments
from proxy_addons.commands.code.results import RESULTS, builtin_method, module
from proxy_addons.commands.code.values import (
    Closure,
    OneOf,
    Reference,
    Scope,
    Value,
    choices,
    flatten,
    one_of,
    text_of,
    variants,
)
from proxy_addons.commands.inspection import Inspection, Place
from proxy_addons.commands.languages import Language
from proxy_addons.commands.programs.effects import Effect, Input
from proxy_addons.commands.unknown import UNKNOWN
from proxy_addons.model.command_kinds import Kind

_MAX_CALL_DEPTH = 6
_MAX_PATH = 8
_MAX_WORDS = 12
_SAME_AS_OWNER = {"bind", "create", "extend"}
_CALLS_ITS_ARGUMENT = {"partial", "submit", "to_thread", "run_in_executor", "map", "Thread", "Process"}
_GLOBAL_OBJECTS = {("globalThis",), ("window",), ("global",), ("builtins",)}


class Walk:
    def __init__(self, inspection: Inspection, start: Place, language: Language) -> None:
        self._inspection, self._start, self._language = inspection, start, language
        self._budget = inspection.budget
        self._scope = Scope()
        self._fields: dict[str, Value] = {}
        """What was stored on any object, by the field's name: `self.session`, or a method."""
        self._unused: dict[int, Closure] = {}
        self._used: set[int] = set()
        self._called: set[int] = set()
        self._rehearsing = False
        self._calling: list[int] = []
        self._returns: list[Value] = []
        self._star_imports: list[Value] = []
        self._branches = 0

    def program(self, node: nodes.Node) -> None:
        """Functions that the top level doesn't reach are gone through twice.

        The rehearsal finds the fields that they set and which of them call which, so that a helper is judged
        by what its callers give it, whichever comes first in the file.
        """
        self._value(node)
        unused, used = dict(self._unused), set(self._used)
        self._rehearsing = True
        self._enter_unused()
        self._rehearsing = False
        self._unused = {key: unused[key] for key in sorted(unused, key=self._called.__contains__)}
        self._used = used
        self._enter_unused()

    def _enter_unused(self) -> None:
        finished = set()
        while self._unused:
            for key, closure in list(self._unused.items()):
                if self._unused.pop(key, None) and key not in finished:
                    finished.add(key)
                    self._enter(closure, None)

    def _value(self, node: nodes.Node) -> Value:
        if isinstance(node, str):
            return node
        self._budget.spend()
        return _EVALUATORS[type(node)](self, node)

    def _name(self, node: nodes.Name) -> Value:
        if holder := self._scope.holder(node.name):
            return holder.names[node.name]
        return one_of([Reference([node.name]), *(self._get(star, node.name) for star in self._star_imports)])

    def _module(self, node: nodes.Module) -> Value:
        return module(node.name)

    def _member(self, node: nodes.Member) -> Value:
        found = self._get(self._value(node.owner), self._value(node.key))
        return one_of([self._through_getter(each) for each in choices(found)])

    def _through_getter(self, value: Value) -> Value:
        if isinstance(value, Closure) and value.function.getter and self._may_enter(value):
            return self._enter(value, Arguments([], {}, self._language))
        return value

    def _get(self, owner: Value, key: Value) -> Value:
        self._budget.spend(len(choices(owner)) * len(choices(key)))
        return one_of(self._field(each, text_of(name)) for each in choices(owner) for name in choices(key))

    def _field(self, owner: Value, key: str) -> Value:
        if isinstance(owner, dict):
            return one_of(owner.values()) if key == UNKNOWN else owner.get(key, UNKNOWN)
        if isinstance(owner, list):
            return one_of(owner[int(key) :][:1] if key.isdecimal() and len(key) < 9 else owner)
        if isinstance(owner, Reference):
            if owner in _GLOBAL_OBJECTS:
                return Reference([key])
            if (*owner, key) in (("sys", "executable"), ("process", "execPath")):
                return "python" if key == "executable" else "node"
            if owner[0] in calls.LIBRARIES or key not in self._fields:
                return Reference([*owner[:_MAX_PATH], key]) if key != "default" else owner
        return self._fields.get(key, UNKNOWN)

    def _call(self, node: nodes.Call) -> Value:
        if isinstance(node.callee, nodes.Member):
            owner, key = self._value(node.callee.owner), self._value(node.callee.key)
            callee = self._get(owner, key)
        else:
            owner, key, callee = UNKNOWN, UNKNOWN, self._value(node.callee)
        arguments = Arguments(self._list(node.arguments), self._record(node.keywords), self._language)
        name = callee[-1] if isinstance(callee, Reference) else text_of(key)
        built_in = [self._builtin_method(each, text_of(key), arguments) for each in choices(owner)]
        results = [result for result in built_in if result is not None]
        if len(results) == len(built_in):
            return one_of(results)
        if calls.looks_like_write(_last_name(node.callee), text_of(key), arguments) and _is_foreign(callee):
            self._apply(Kind.CODE_WRITE, node)
        if name in _CALLS_ITS_ARGUMENT:
            results.append(self._invoke_argument(arguments, node))
        return one_of([*results, *(self._invoke(each, arguments, node) for each in choices(callee))])

    def _invoke_argument(self, arguments: Arguments, node: nodes.Call) -> Value:
        values = list(arguments.positional)
        if target := arguments.named.get("target"):
            values = [target, *flatten([arguments.named.get("args", [])], self._budget)]
            arguments = arguments._replace(named={})
        for position, given in enumerate(values):
            if isinstance(given, Reference | Closure):
                return self._invoke(given, arguments._replace(positional=values[position + 1 :]), node)
        return UNKNOWN

    def _invoke(self, callee: Value, arguments: Arguments, node: nodes.Call) -> Value:
        if isinstance(callee, Closure):
            if self._may_enter(callee):
                return self._enter(callee, arguments)
            if id(callee.function) not in self._calling:
                self._unused[id(callee.function)] = callee
        if not isinstance(callee, Reference):
            return UNKNOWN
        self._judge(callee, arguments, node)
        if callee == ("getattr",):
            return self._get(arguments.get(0) or UNKNOWN, arguments.get(1) or UNKNOWN)
        if result := RESULTS.get(".".join(callee)):
            given = variants(list(arguments.positional), self._budget)
            return one_of([result(arguments._replace(positional=values)) for values in given])
        return Reference(callee[:-1]) if callee[1:] and callee[-1] in _SAME_AS_OWNER else callee

    def _judge(self, callee: Reference, arguments: Arguments, node: nodes.Call) -> None:
        if callee[0] in calls.LIBRARIES and callee[-1] == UNKNOWN:
            self._apply(Kind.UNKNOWN, node)
        if not (rule := calls.rule_for(callee)):
            return
        for values in variants([*arguments.positional, *arguments.named.values()], self._budget):
            count = len(arguments.positional)
            named = dict(zip(arguments.named, values[count:], strict=True))
            stdin = Input(text_of(named["input"])) if "input" in named else None
            for effect in rule(Arguments(values[:count], named, self._language)):
                self._apply(effect, node, stdin)

    def _apply(self, effect: Effect, node: nodes.Call, stdin: Input | None = None) -> None:
        if not self._rehearsing:
            self._inspection.apply(effect, str(node.words), self._start.down(node.row), stdin)

    def _builtin_method(self, owner: Value, method: str, arguments: Arguments) -> Value | None:
        match owner, method, arguments.get(0):
            case list(), "forEach" | "map", Closure() as function if self._may_enter(function):
                items = self._one_by_one(owner)
                return [self._enter(function, arguments._replace(positional=[item])) for item in items]
            case Reference(), "then", Closure() as function if self._may_enter(function):
                return self._enter(function, arguments._replace(positional=[owner]))
        return builtin_method(owner, method, arguments, self._budget)

    def _one_by_one(self, items: list[Value]) -> list[Value]:
        """A short list may be a command line, whose order matters."""
        self._budget.spend(len(items))
        return list(items) if 0 < len(items) <= _MAX_WORDS and self._budget.ample else [one_of(items)]

    def _may_enter(self, closure: Closure) -> bool:
        recursive = id(closure.function) in self._calling
        return self._budget.ample and not recursive and len(self._calling) < _MAX_CALL_DEPTH

    def _enter(self, closure: Closure, arguments: Arguments | None) -> Value:
        """`arguments` is None when nothing here calls the function."""
        key = id(closure.function)
        if arguments is not None:
            self._called.add(key)
        if key not in self._used:
            self._used.add(key)
            self._unused.pop(key, None)
        outer = self._scope, self._returns, self._branches
        self._scope, self._returns, self._branches = Scope(closure.scope), [], 0
        self._calling.append(key)
        for position, parameter in enumerate(closure.function.parameters):
            self._bind(parameter.target, self._argument(parameter, position, arguments))
        self._value(closure.function.body)
        self._calling.pop()
        result = one_of(self._returns)
        self._scope, self._returns, self._branches = outer
        return result

    def _argument(self, parameter: nodes.Parameter, position: int, arguments: Arguments | None) -> Value:
        value = self._value(parameter.default)
        if arguments is not None and parameter.gathers:
            return list(arguments.positional[position:]) if parameter.gathers == "*" else arguments.named
        if (
            arguments is not None
            and (given := arguments.get(position, _last_name(parameter.target))) is not None
        ):
            value = given
        return self._typed(value, parameter.annotation)

    def _typed(self, value: Value, annotation: nodes.Node) -> Value:
        types = choices(self._value(annotation))
        return value if isinstance(value, dict | list) else one_of([value, *filter(_is_library, types)])

    def _function(self, node: nodes.Function) -> Value:
        closure = Closure(node, self._scope)
        if id(node) not in self._used:
            self._unused[id(node)] = closure
        return closure

    def _return(self, node: nodes.Return) -> Value:
        self._returns.append(self._value(node.value))
        return UNKNOWN

    def _assign(self, node: nodes.Assign) -> Value:
        value = self._typed(self._value(node.value), node.annotation)
        self._bind(node.target, value)
        return value

    def _bind(self, target: nodes.Node, value: Value) -> None:
        match target:
            case nodes.Name("*"):
                self._star_imports = [*self._star_imports[-7:], value]
            case nodes.Name(name):
                self._set_name(name, value)
            case nodes.Member(owner, key):
                self._set_field(self._value(owner), text_of(self._value(key)), value)
            case nodes.Items(targets):
                for position, item in enumerate(targets):
                    self._bind(item, self._get(value, str(position)))
            case nodes.Record(pairs):
                for field, item in pairs:
                    self._bind(item, self._get(value, self._value(field)) if field else value)
            case nodes.Assign(item, default):
                self._bind(item, self._value(default) if value == UNKNOWN else value)

    def _set_name(self, name: str, value: Value) -> None:
        """A function may make the client that the whole file uses, so an outer name gets it too."""
        if _is_library(value) and (holder := self._scope.holder(name)):
            self._store(holder.names, name, value, keep_earlier=True)
        self._store(self._scope.names, name, value, bool(self._branches))

    def _set_field(self, owner: Value, name: str, value: Value) -> None:
        if isinstance(owner, dict):
            self._store(owner, name, value, bool(self._branches))
        elif name != UNKNOWN:
            self._store(self._fields, name, value, keep_earlier=True)

    def _store(self, names: dict[str, Value], name: str, value: Value, keep_earlier: bool) -> None:
        names[name] = one_of([value, names[name]]) if keep_earlier and name in names else value

    def _join(self, node: nodes.Join) -> Value:
        results: list[Value] = []
        values = [self._value(part) for part in node.parts]
        if not self._budget.ample:
            values = [UNKNOWN if isinstance(value, OneOf) else value for value in values]
        for parts in variants(values, self._budget):
            if any(isinstance(part, list) for part in parts):
                results.append(flatten(parts, self._budget))
            else:
                results.append("".join(self._budget.keep(text_of(part)) for part in parts))
        return one_of(results)

    def _items(self, node: nodes.Items) -> Value:
        return self._list(node.items)

    def _list(self, items: Sequence[nodes.Node]) -> list[Value]:
        values: list[Value] = []
        for item in items:
            value = self._value(item)
            values += flatten([value], self._budget) if isinstance(item, nodes.Spread) else [value]
        return values

    def _spread(self, node: nodes.Spread) -> Value:
        return self._value(node.items)

    def _element(self, node: nodes.Element) -> Value:
        lists = [each if isinstance(each, list) else UNKNOWN for each in choices(self._value(node.items))]
        return one_of(flatten(lists, self._budget))

    def _comprehension(self, node: nodes.Comprehension) -> Value:
        given = self._value(node.items)
        results: list[Value] = []
        for items in choices(given) if self._budget.ample else [UNKNOWN]:
            elements = []
            for item in self._one_by_one(items) if isinstance(items, list) else [UNKNOWN]:
                self._bind(node.target, item)
                elements.append(self._value(node.element))
            results.append(elements)
        return one_of(results)

    def _record(self, node: nodes.Record) -> dict[str, Value]:
        record: dict[str, Value] = {}
        for key, item in node.pairs:
            value = self._value(item)
            if key is not None:
                record[text_of(self._value(key))] = value
            elif isinstance(value, dict):
                self._budget.spend(len(value))
                record |= value
            else:
                record[UNKNOWN] = UNKNOWN
        return record

    def _either(self, node: nodes.Either) -> Value:
        return one_of([self._value(choice) for choice in node.choices])

    def _block(self, node: nodes.Block) -> Value:
        self._branches += node.conditional
        for part in node.parts:
            self._value(part)
        self._branches -= node.conditional
        return UNKNOWN


def _last_name(node: nodes.Node) -> str:
    """`session`, of both `session` and `self.session.post`."""
    match node:
        case nodes.Name(name) | nodes.Member(nodes.Name(name) | nodes.Member(_, str(name))):
            return name
    return ""


def _is_library(value: Value) -> bool:
    return isinstance(value, Reference) and value[0] in calls.LIBRARIES


def _is_foreign(callee: Value) -> bool:
    return not any(
        isinstance(each, Closure) or (isinstance(each, Reference) and each[0] in calls.NO_CLIENTS)
        for each in choices(callee)
    )


_EVALUATORS: dict[type, Callable[[Walk, Any], Value]] = {
    nodes.Name: Walk._name,
    nodes.Module: Walk._module,
    nodes.Member: Walk._member,
    nodes.Call: Walk._call,
    nodes.Join: Walk._join,
    nodes.Items: Walk._items,
    nodes.Spread: Walk._spread,
    nodes.Element: Walk._element,
    nodes.Comprehension: Walk._comprehension,
    nodes.Record: Walk._record,
    nodes.Either: Walk._either,
    nodes.Assign: Walk._assign,
    nodes.Function: Walk._function,
    nodes.Return: Walk._return,
    nodes.Block: Walk._block,
}
