"""JavaScript, translated by way of tree-sitter. TypeScript's grammar extends it, and shares this."""

from collections.abc import Callable, Iterator, Sequence

import tree_sitter
import tree_sitter_javascript
from tree_sitter import Node as Tree

from proxy_addons.commands.code import nodes
from proxy_addons.commands.code.nodes import Assign, Block, Member, Name, Node, Parameter, Record
from proxy_addons.commands.code.values import NOTHING
from proxy_addons.commands.code.walk import Walk
from proxy_addons.commands.escapes import unescape
from proxy_addons.commands.inspection import Inspection, Place
from proxy_addons.commands.languages import Language
from proxy_addons.commands.trees import encode, parse_tree
from proxy_addons.commands.unknown import UNKNOWN
from proxy_addons.model.command_kinds import Kind

_GRAMMAR = tree_sitter.Language(tree_sitter_javascript.language())
_BRANCHING = {"if_statement", "switch_statement", "try_statement", "while_statement", "for_statement"}
_DECLARATIONS = {"function_declaration", "generator_function_declaration"}


def inspect(text: str, inspection: Inspection, place: Place, arguments: Sequence[str]) -> None:
    source = encode(text)
    follow(source, parse_tree(_GRAMMAR, source, inspection.budget), Language.JAVASCRIPT, inspection, place)


def follow(source: bytes, root: Tree, language: Language, inspection: Inspection, place: Place) -> None:
    Walk(inspection, place, language).program(_Translator(source).visit(root))
    if root.has_error:
        broken = next((child for child in root.children if child.has_error), root)
        words = nodes.Words(source, broken.start_byte, broken.end_byte)
        inspection.report(Kind.UNKNOWN, str(words), place.down(broken.start_point[0]))


def _children(tree: Tree | None) -> list[Tree]:
    return [child for child in tree.named_children if child.type != "comment"] if tree else []


def _declares_a_field(parameter: Tree) -> bool:
    return any(child.type in ("accessibility_modifier", "readonly") for child in parameter.children)


class _Translator:
    def __init__(self, source: bytes) -> None:
        self._source = source

    def visit(self, tree: Tree | None) -> Node:
        return _TRANSLATIONS.get(tree.type, _Translator._block)(self, tree) if tree else UNKNOWN

    def _field(self, tree: Tree, *names: str) -> Node:
        return self.visit(next(filter(None, map(tree.child_by_field_name, names)), None))

    def _all(self, tree: Tree | None) -> list[Node]:
        return [self.visit(child) for child in _children(tree)]

    def _text(self, tree: Tree) -> str:
        return self._source[tree.start_byte : tree.end_byte].decode(errors="replace")

    def _block(self, tree: Tree) -> Node:
        hoisted = sorted(
            _children(tree), key=lambda child: child.type not in {*_DECLARATIONS, "import_statement"}
        )
        return Block([self.visit(child) for child in hoisted], tree.type in _BRANCHING)

    def _inner(self, tree: Tree) -> Node:
        return self.visit(next((child for child in _children(tree) if child.type != "type_arguments"), None))

    def _name(self, tree: Tree) -> Node:
        return Name(unescape(self._text(tree)))

    def _string(self, tree: Tree) -> Node:
        parts = [
            self._inner(child) if child.type == "template_substitution" else unescape(self._text(child))
            for child in tree.named_children
        ]
        return "".join(map(str, parts)) if tree.type == "string" else nodes.Join(parts)

    def _member(self, tree: Tree) -> Node:
        return Member(self._field(tree, "object"), self._field(tree, "property", "index"))

    def _call(self, tree: Tree) -> Node:
        given = tree.child_by_field_name("arguments")
        arguments = [self.visit(given)] if given and given.type == "template_string" else self._all(given)
        words = nodes.Words(self._source, tree.start_byte, tree.end_byte)
        callee = self._field(tree, "function", "constructor")
        return nodes.Call(callee, arguments, Record([]), tree.start_point[0], words)

    def _binary(self, tree: Tree) -> Node:
        left, right = self._field(tree, "left"), self._field(tree, "right")
        operator = tree.child_by_field_name("operator")
        if operator and operator.type in ("+", "+="):
            value: Node = nodes.Join([*(left.parts if isinstance(left, nodes.Join) else [left]), right])
        else:
            value = nodes.Either([left, right])
        return value if tree.type == "binary_expression" else Assign(left, value)

    def _ternary(self, tree: Tree) -> Node:
        either = nodes.Either([self._field(tree, "consequence"), self._field(tree, "alternative")])
        return Member(nodes.Items([self._field(tree, "condition"), either]), "1")

    def _object(self, tree: Tree) -> Node:
        return Record([self._pair(child) for child in _children(tree)])

    def _pair(self, tree: Tree) -> tuple[Node | None, Node]:
        if tree.type in ("pair", "pair_pattern", "enum_assignment"):
            return self._field(tree, "key", "name"), self._field(tree, "value")
        if tree.type == "method_definition":
            return self._field(tree, "name"), self._function(tree)
        match node := self.visit(tree):
            case Name(name) | Assign(Name(name)):
                return name, node
        return None, node

    def _assign(self, tree: Tree) -> Node:
        return Assign(
            self._field(tree, "name", "left"), self._field(tree, "value", "right"), self._field(tree, "type")
        )

    def _loop(self, tree: Tree) -> Node:
        step = Assign(self._field(tree, "left"), nodes.Element(self._field(tree, "right")))
        return Block([step, Block([self._field(tree, "body")], conditional=True)])

    def _function(self, tree: Tree) -> Node:
        single, body = tree.child_by_field_name("parameter"), self._field(tree, "body")
        parameters = [single] if single else _children(tree.child_by_field_name("parameters"))
        fields = [self._field(each, "pattern") for each in parameters if _declares_a_field(each)]
        stores = [Assign(Member(UNKNOWN, field.name), field) for field in fields if isinstance(field, Name)]
        body = Block([*stores, body]) if isinstance(body, Block) else nodes.Return(body)
        getter = any(child.type == "get" for child in tree.children)
        function = nodes.Function(list(map(self._parameter, parameters)), body, getter)
        return Assign(self._field(tree, "name"), function) if tree.type in _DECLARATIONS else function

    def _parameter(self, tree: Tree) -> Parameter:
        match node := self.visit(tree.child_by_field_name("pattern") or tree):
            case Assign(target, default):
                return Parameter(target, default)
            case nodes.Spread(target):
                return Parameter(target, gathers="*")
        return Parameter(node, self._field(tree, "value"), self._field(tree, "type"))

    def _class(self, tree: Tree) -> Node:
        """Its members become fields, and calling it is calling its constructor."""
        members = self._all(tree.child_by_field_name("body"))
        heritage = [self.visit(child) for child in _children(tree) if child.type != "class_body"]
        for member in members:
            if isinstance(member, Assign) and member.target == Member(UNKNOWN, "constructor"):
                return Block([*heritage, *members, Assign(self._field(tree, "name"), member.value)])
        return Block([*heritage, *members])

    def _class_member(self, tree: Tree) -> Node:
        value = (
            self._function(tree) if tree.type == "method_definition" else self._field(tree, "value", "type")
        )
        return Assign(Member(UNKNOWN, self._field(tree, "name", "property")), value)

    def _import(self, tree: Tree) -> Node:
        """`import x = require("y")` keeps its source one level down."""
        holder = tree if tree.child_by_field_name("source") else next(iter(_children(tree)), tree)
        module = nodes.Module(str(self._field(holder, "source")))
        return Block(list(self._imported(tree, module)))

    def _imported(self, tree: Tree, module: Node) -> Iterator[Node]:
        for child in _children(tree):
            if child.type == "identifier":
                yield Assign(self._name(child), module)
            elif child.type == "import_specifier":
                name = self._text(child.child_by_field_name("name") or child).strip("'\"")
                yield Assign(self._field(child, "alias", "name"), Member(module, name))
            else:
                yield from self._imported(child, module)


_GROUPS: dict[str, Callable[[_Translator, Tree], Node]] = {
    "identifier import type_identifier": _Translator._name,
    "shorthand_property_identifier shorthand_property_identifier_pattern": _Translator._name,
    "property_identifier private_property_identifier number true": _Translator._text,
    "null undefined false": lambda *_: NOTHING,
    "string template_string": _Translator._string,
    "member_expression subscript_expression": _Translator._member,
    "call_expression new_expression": _Translator._call,
    "binary_expression augmented_assignment_expression": _Translator._binary,
    "ternary_expression": _Translator._ternary,
    "class_declaration": _Translator._class,
    "enum_declaration": lambda self, tree: Assign(self._field(tree, "name"), self._field(tree, "body")),
    "object object_pattern enum_body": _Translator._object,
    "array array_pattern": lambda self, tree: nodes.Items(self._all(tree)),
    "spread_element rest_pattern": lambda self, tree: nodes.Spread(self._inner(tree)),
    "return_statement": lambda self, tree: nodes.Return(self._inner(tree)),
    "variable_declarator assignment_expression": _Translator._assign,
    "assignment_pattern object_assignment_pattern": _Translator._assign,
    "for_in_statement": _Translator._loop,
    "function_declaration function_expression arrow_function": _Translator._function,
    "generator_function generator_function_declaration": _Translator._function,
    "method_definition field_definition public_field_definition": _Translator._class_member,
    "import_statement": _Translator._import,
    "await_expression parenthesized_expression computed_property_name type_annotation": _Translator._inner,
    "as_expression satisfies_expression non_null_expression type_assertion": _Translator._inner,
}
_TRANSLATIONS = {kind: translate for kinds, translate in _GROUPS.items() for kind in kinds.split()}
