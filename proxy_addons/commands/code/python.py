"""Python, translated by way of `ast`."""

import ast
import warnings
from collections.abc import Iterator, Sequence
from itertools import accumulate

from proxy_addons.commands.code import nodes
from proxy_addons.commands.code.nodes import Assign, Block, Member, Name, Node, Parameter, Record
from proxy_addons.commands.code.values import NOTHING
from proxy_addons.commands.code.walk import Walk
from proxy_addons.commands.inspection import Inspection, Place
from proxy_addons.commands.languages import Language
from proxy_addons.commands.unknown import UNKNOWN
from proxy_addons.model.command_kinds import Kind

_BRANCHING = (ast.If, ast.While, ast.Try, ast.TryStar, ast.Match)


def inspect(text: str, inspection: Inspection, place: Place, arguments: Sequence[str]) -> None:
    source = text.encode(errors="replace")
    try:
        with warnings.catch_warnings(action="ignore"):
            # A file's bytes are read in the encoding that its first lines declare, and `-c` ignores that.
            tree = ast.parse(source.decode() if place.inline else source)
    except MemoryError:
        raise RecursionError from None
    except (SyntaxError, ValueError) as error:
        if "too many" in str(error):
            raise RecursionError from None
        row = max((getattr(error, "lineno", 0) or 1) - 1, 0)
        inspection.report(Kind.UNKNOWN, "".join(text.splitlines()[row : row + 1]).strip(), place.down(row))
    else:
        Walk(inspection, place, Language.PYTHON).program(_Translator(source).visit(tree))


def _implied_call(owner: Node, method: str, arguments: Sequence[Node]) -> Node:
    return nodes.Call(Member(owner, method), arguments, Record([]), 0, nodes.Words(b"", 0, 0))


class _Translator(ast.NodeVisitor):
    def __init__(self, source: bytes) -> None:
        self._source = source
        self._bases: list[Node] = []
        self._line_starts = [0, *accumulate(map(len, source.splitlines(keepends=True)))]

    def generic_visit(self, node: ast.AST) -> Node:
        parts = [self.visit(child) for child in ast.iter_child_nodes(node)]
        return Block(parts, isinstance(node, _BRANCHING)) if parts else UNKNOWN

    def _all(self, trees: Sequence[ast.AST]) -> list[Node]:
        return [self.visit(tree) for tree in trees]

    def visit_Constant(self, node: ast.Constant) -> Node:
        if isinstance(node.value, bytes):
            return node.value.decode(errors="replace") or UNKNOWN
        if isinstance(node.value, int) and node.value.bit_length() > 64:
            return UNKNOWN
        return NOTHING if node.value is None or node.value is False else str(node.value)

    def visit_Name(self, node: ast.Name) -> Node:
        return Name(node.id)

    def visit_Attribute(self, node: ast.Attribute) -> Node:
        return Member(self.visit(node.value), node.attr)

    def visit_Subscript(self, node: ast.Subscript) -> Node:
        return Member(self.visit(node.value), self.visit(node.slice))

    def visit_Call(self, node: ast.Call) -> Node:
        keywords = Record([(keyword.arg, self.visit(keyword.value)) for keyword in node.keywords])
        match callee := self.visit(node.func):
            case Member(Name("self") as itself, method) if self._bases:
                callee = Member(Assign(UNKNOWN, itself, nodes.Either(self._bases)), method)
        return nodes.Call(callee, self._all(node.args), keywords, node.lineno - 1, self._words(node))

    def _words(self, node: ast.expr | ast.stmt) -> nodes.Words:
        start = self._offset(node.lineno, node.col_offset)
        return nodes.Words(self._source, start, self._offset(node.end_lineno or 1, node.end_col_offset or 0))

    def _offset(self, line: int, column: int) -> int:
        return self._line_starts[min(line, len(self._line_starts)) - 1] + column

    def visit_JoinedStr(self, node: ast.JoinedStr) -> Node:
        return nodes.Join(self._all(node.values))

    def visit_FormattedValue(self, node: ast.FormattedValue) -> Node:
        value: Node = self.visit(node.value)
        return Block([value, self.visit(node.format_spec)]) if node.format_spec else value

    def visit_BinOp(self, node: ast.BinOp) -> Node:
        left, right = self.visit(node.left), self.visit(node.right)
        if isinstance(node.op, ast.Mod):
            values = right.items if isinstance(right, nodes.Items) else [right]
            return _implied_call(left, "format", values)
        if isinstance(node.op, ast.Add):
            return nodes.Join([*(left.parts if isinstance(left, nodes.Join) else [left]), right])
        return nodes.Either([left, right]) if isinstance(node.op, ast.BitOr) else Block([left, right])

    def visit_List(self, node: ast.List | ast.Tuple | ast.Set) -> Node:
        return nodes.Items(self._all(node.elts))

    visit_Tuple = visit_Set = visit_List

    def visit_Starred(self, node: ast.Starred) -> Node:
        return nodes.Spread(self.visit(node.value))

    def visit_Dict(self, node: ast.Dict) -> Node:
        pairs = zip(node.keys, node.values, strict=True)
        return Record([(self.visit(key) if key else None, self.visit(value)) for key, value in pairs])

    def visit_IfExp(self, node: ast.IfExp) -> Node:
        test = Assign(UNKNOWN, self.visit(node.test))
        return Member(nodes.Items([test, nodes.Either(self._all([node.body, node.orelse]))]), "1")

    def visit_BoolOp(self, node: ast.BoolOp) -> Node:
        return nodes.Either(self._all(node.values))

    def visit_Await(self, node: ast.Await | ast.Expr) -> Node:
        value: Node = self.visit(node.value)
        return value

    visit_Expr = visit_Await

    def visit_Return(self, node: ast.Return | ast.Yield) -> Node:
        return nodes.Return(self.visit(node.value) if node.value else NOTHING)

    visit_Yield = visit_Return

    def visit_Assign(self, node: ast.Assign) -> Node:
        value: Node = self.visit(node.value)
        match node.targets:
            case [ast.Attribute(ast.Name(name), "method" | "data" as field)] if name != "self":
                setter = Member(Name(name), f"{field}=")
                return nodes.Call(setter, [value], Record([]), node.lineno - 1, self._words(node))
        for target in node.targets:
            value = Assign(self.visit(target), value)
        return value

    def visit_AnnAssign(self, node: ast.AnnAssign) -> Node:
        return Assign(
            self.visit(node.target),
            self.visit(node.value) if node.value else UNKNOWN,
            self.visit(node.annotation),
        )

    def visit_NamedExpr(self, node: ast.NamedExpr) -> Node:
        return Assign(self.visit(node.target), self.visit(node.value))

    def visit_AugAssign(self, node: ast.AugAssign) -> Node:
        target = self.visit(node.target)
        return Assign(target, nodes.Join([target, self.visit(node.value)]))

    def visit_withitem(self, node: ast.withitem) -> Node:
        target = self.visit(node.optional_vars) if node.optional_vars else ""
        entries = [_implied_call(UNKNOWN, method, []) for method in ("__enter__", "__aenter__")]
        return Block([Assign(target, self.visit(node.context_expr)), *entries])

    def visit_For(self, node: ast.For | ast.AsyncFor | ast.comprehension) -> Node:
        body = node.ifs if isinstance(node, ast.comprehension) else node.body + node.orelse
        step = Assign(self.visit(node.target), nodes.Element(self.visit(node.iter)))
        return Block([step, Block(self._all(body), conditional=True)])

    visit_AsyncFor = visit_comprehension = visit_For

    def visit_ListComp(self, node: ast.ListComp | ast.SetComp | ast.GeneratorExp) -> Node:
        first, *more = node.generators
        rest = Block(self._all([*first.ifs, *more]))
        element = Member(nodes.Items([rest, self.visit(node.elt)]), "1")
        return nodes.Comprehension(self.visit(first.target), self.visit(first.iter), element)

    visit_SetComp = visit_GeneratorExp = visit_ListComp

    def visit_Import(self, node: ast.Import) -> Node:
        names = [
            (alias.asname, alias.name if alias.asname else alias.name.split(".")[0]) for alias in node.names
        ]
        return Block([Assign(Name(alias or module), nodes.Module(module)) for alias, module in names])

    def visit_ImportFrom(self, node: ast.ImportFrom) -> Node:
        module = nodes.Module("." * node.level + (node.module or ""))
        return Block(
            [
                Assign(
                    Name(alias.asname or alias.name),
                    module if alias.name == "*" else Member(module, alias.name),
                )
                for alias in node.names
            ]
        )

    def visit_Lambda(self, node: ast.Lambda) -> Node:
        return nodes.Function(list(self._parameters(node.args)), nodes.Return(self.visit(node.body)))

    def visit_FunctionDef(self, node: ast.FunctionDef | ast.AsyncFunctionDef) -> Node:
        getter = any(
            getattr(d, "id", getattr(d, "attr", "")).endswith("property") for d in node.decorator_list
        )
        function = nodes.Function(list(self._parameters(node.args)), Block(self._all(node.body)), getter)
        # A decorator such as `@app.post("/")` declares a route, so only what it is given is followed.
        given = [part for d in node.decorator_list for part in (d.args if isinstance(d, ast.Call) else [d])]
        return Block([*self._all(given), Assign(Name(node.name), function)])

    visit_AsyncFunctionDef = visit_FunctionDef

    def visit_ClassDef(self, node: ast.ClassDef) -> Node:
        """Its members become fields, and calling it is calling `__init__`."""
        parts = self._all([*node.decorator_list, *node.keywords])
        itself: list[Node] = self._all(node.bases)
        outer, self._bases = self._bases, [base for base in itself if isinstance(base, Name | Member)]
        statements, self._bases = self._all(node.body), outer
        for statement in statements:
            match statement:
                case Assign(Name(name), value, annotation) if annotation != UNKNOWN:
                    parts.append(Assign(Member(UNKNOWN, name), value, annotation))
                case Assign(Name(name), value) | Block([*_, Assign(Name(name), nodes.Function() as value)]):
                    parts.append(Assign(Member(UNKNOWN, name), value))
                    itself += [value] if name == "__init__" else []
                case _:
                    parts.append(statement)
        return Block([*parts, Assign(Name(node.name), nodes.Either(itself))])

    def _parameters(self, node: ast.arguments) -> Iterator[Parameter]:
        positional = node.posonlyargs + node.args
        defaults = [None] * (len(positional) - len(node.defaults)) + node.defaults
        for argument, default in zip(positional, defaults, strict=True):
            if argument.arg not in ("self", "cls"):
                yield self._parameter(argument, default)
        if node.vararg:
            yield Parameter(Name(node.vararg.arg), gathers="*")
        yield from map(self._parameter, node.kwonlyargs, node.kw_defaults)
        if node.kwarg:
            yield Parameter(Name(node.kwarg.arg), gathers="**")

    def _parameter(self, argument: ast.arg, default: ast.expr | None) -> Parameter:
        annotation = self.visit(argument.annotation) if argument.annotation else UNKNOWN
        return Parameter(Name(argument.arg), self.visit(default) if default else UNKNOWN, annotation)
