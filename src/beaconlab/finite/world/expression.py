"""Tests and effects: a small typed subset of Python's expression syntax, never passed to `eval`.

Types are checked at parse time. Otherwise a misspelt value would just compare unequal, and silently
give a wrong answer key.
"""

import ast
import keyword
import operator
import re
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from beaconlab.errors import unknown
from beaconlab.files.schema import Mistake
from beaconlab.finite.world.domain import Domain, Value

MOST_CHARACTERS = 1000
MOST_DEPTH = 30

Values = Mapping[str, Value]
_BOOLEANS = {"true": True, "false": False, "yes": True, "no": False}
_ARITHMETIC = {ast.Add: operator.add, ast.Sub: operator.sub, ast.Mult: operator.mul}
_SET_ALGEBRA = {ast.BitOr: operator.or_, ast.BitAnd: operator.and_, ast.Sub: operator.sub}
_EQUALITY = {ast.Eq: operator.eq, ast.NotEq: operator.ne}
_ORDER = {ast.Lt: operator.lt, ast.LtE: operator.le, ast.Gt: operator.gt, ast.GtE: operator.ge}
_MEMBERSHIP = {ast.In: lambda a, b: a in b, ast.NotIn: lambda a, b: a not in b}
_COMPARISONS: dict[type, Callable[[Any, Any], Any]] = {**_EQUALITY, **_ORDER, **_MEMBERSHIP}  # type: ignore[dict-item]
_KINDS = {"boolean": "true or false", "integer": "a number", "choice": "a choice", "set": "a set"}
# Python's other keywords, such as `from`, mean nothing here and so can be names.
_SYNTAX = ("and", "or", "not", "in", "is", "if", "else", "True", "False", "None")
_STRING_OR_WORD = re.compile(r"""'[^']*'|"[^"]*"|(`[^`]+`|\b[^\W\d]\w*(?:-\w+)*)""")


@dataclass(frozen=True)
class Expression:
    names: frozenset[str]  # The variables and arguments that the expression reads.
    evaluate: Callable[[Values], Any]
    values: tuple[str, ...]  # For a choice or a set, the values that the result can contain.


class _Term(NamedTuple):
    type: str
    evaluate: Callable[[Values], Any]
    values: tuple[str, ...] = ()  # What a choice can be, or a set can hold.
    literal: bool = False


def parse(text: str, scope: Mapping[str, Domain], into: Domain | str = "boolean") -> Expression:
    """Parse a boolean test, or an expression whose result fits the domain or type `into`."""
    if len(text) > MOST_CHARACTERS:
        raise Mistake(f"An expression may have {MOST_CHARACTERS} characters. Split the directive.")
    try:
        tree = _tree(text, scope)
    except Mistake:
        raise
    except (SyntaxError, ValueError):
        raise Mistake(
            f"Cannot read {text!r}. Write it like `amount <= 100 and status == open`, and put "
            "quotes around a value that is not a single word, and backticks around such a name."
        ) from None
    reader = _Reader(scope)
    if isinstance(into, str):
        term = reader.read(tree, into)
    else:
        term = reader.read(tree, into.type, into.values)
        _check_values(term.values, into.values)
    return Expression(frozenset(reader.names), term.evaluate, term.values)


def each_condition_negated(text: str) -> Iterator[tuple[str, str]]:
    """Yield each single condition in a test, paired with the whole test with that one negated."""

    def variants(node: ast.expr) -> Iterator[tuple[ast.expr, ast.expr]]:
        match node:
            case ast.BoolOp(op, parts):
                for index, part in enumerate(parts):
                    for condition, changed in variants(part):
                        joined = ast.BoolOp(op, [*parts[:index], changed, *parts[index + 1 :]])
                        yield condition, joined
            case ast.UnaryOp(ast.Not() as op, operand):
                yield from ((each, ast.UnaryOp(op, changed)) for each, changed in variants(operand))
            case _:
                yield node, ast.UnaryOp(ast.Not(), node)

    return ((ast.unparse(each), ast.unparse(changed)) for each, changed in variants(_tree(text)))


def names_in(text: str) -> set[str]:
    """The words of an expression that could be names, whether or not it is well formed."""
    words = {word for word in _STRING_OR_WORD.findall(text) if word}
    return {name.strip("`") for word in words for name in (word, *word.split("-"))}


def _tree(text: str, scope: Collection[str] | None = None) -> ast.expr:
    """Parse an expression whose names, like tool arguments, need not be Python identifiers.

    A name can be a keyword, have hyphens, or be anything in backticks. Python parses a placeholder,
    which is then replaced by the name as typed. A hyphenated word that is not in `scope` is a
    subtraction. With no `scope`, such a word is kept whole.
    """
    typed: dict[str, str] = {}

    def stand_in(match: re.Match[str]) -> str:
        if not (word := match[1]) or word in _SYNTAX:
            return match[0]
        if "-" in word and word[0] != "`" and scope is not None:
            if word not in scope:
                return _STRING_OR_WORD.sub(stand_in, word.replace("-", " - "))
            if all(part in scope for part in word.split("-")):
                raise Mistake(
                    f"{word} is both a name and a subtraction. Put backticks around the name, "
                    "or spaces around the `-`."
                )
        if word.isascii() and word.isidentifier() and not keyword.iskeyword(word):
            return word
        typed[name := f"_name{len(typed)}"] = word
        return name

    tree = ast.parse(_STRING_OR_WORD.sub(stand_in, " ".join(text.split())), mode="eval").body
    for node in ast.walk(tree):
        if isinstance(node, ast.Name):
            node.id = typed.get(node.id, node.id)
    return tree


def _check_values(values: tuple[str, ...], known: tuple[str, ...]) -> None:
    for value in values:
        if value not in known:
            raise Mistake(unknown("value", value, known))


def _constant(type: str, value: Value, *values: str) -> _Term:
    return _Term(type, lambda _: value, values, literal=True)


# Searches evaluate tests millions of times, and these loops take half as long as `all` and `any`.
def _all_of(tests: list[Callable[[Values], Any]]) -> Callable[[Values], bool]:
    def evaluate(env: Values) -> bool:
        for test in tests:  # noqa: SIM110
            if not test(env):
                return False
        return True

    return evaluate


def _any_of(tests: list[Callable[[Values], Any]]) -> Callable[[Values], bool]:
    def evaluate(env: Values) -> bool:
        for test in tests:  # noqa: SIM110
            if test(env):
                return True
        return False

    return evaluate


class _Reader:
    def __init__(self, scope: Mapping[str, Domain]) -> None:
        self.scope = {name: domain for name, domain in scope.items() if domain.type != "text"}
        self.words = [value for domain in scope.values() for value in domain.values]
        self.names: set[str] = set()
        self.depth = 0

    def read(self, node: ast.expr, type: str | None = None, values: tuple[str, ...] = ()) -> _Term:
        """Compile `node`, which must have `type` if given. A word in `values` is a constant."""
        self.depth += 1
        if self.depth > MOST_DEPTH:
            raise Mistake(f"An expression may nest {MOST_DEPTH} deep. Split the directive.")
        term = self._term(node, values)
        self.depth -= 1
        if type is not None and term.type != type:
            if isinstance(node, ast.Name) and term.literal and term.type == "choice":
                raise Mistake(
                    f"`{node.id}` is a value. Say whose, as in `name == {node.id}` "
                    f"or `{node.id} in name`."
                )
            raise Mistake(
                f"`{ast.unparse(node)}` is {_KINDS[term.type]}, where {_KINDS[type]} is needed."
            )
        return term

    def _term(self, node: ast.expr, values: tuple[str, ...]) -> _Term:
        match node:
            case ast.Constant(bool() as value):
                return _constant("boolean", value)
            case ast.Constant(int() as number):
                return _constant("integer", number)
            case ast.Constant(str() as word):
                return _constant("choice", word, word)
            case ast.Name(name):
                return self._name(name.strip("`"), values)
            case ast.List(items) | ast.Set(items) | ast.Tuple(items):
                members = [self.read(item, "choice", values) for item in items]
                words = tuple(value for member in members for value in member.values)
                if all(member.literal for member in members):
                    return _constant("set", frozenset(words), *words)
                return _Term("set", lambda env: frozenset(m.evaluate(env) for m in members), words)
            case ast.UnaryOp(ast.Not(), operand):
                test = self.read(operand, "boolean").evaluate
                return _Term("boolean", lambda env: not test(env))
            case ast.UnaryOp(ast.USub(), operand):
                amount = self.read(operand, "integer").evaluate
                return _Term("integer", lambda env: -amount(env))
            case ast.BoolOp(op, operands):
                tests = [self.read(operand, "boolean").evaluate for operand in operands]
                return _Term("boolean", (_all_of if isinstance(op, ast.And) else _any_of)(tests))
            case ast.BinOp():
                return self._combine(node, values)
            case ast.Compare(first, ops, rest):
                steps = list(map(self._compare, [first, *rest], ops, rest))
                return _Term("boolean", _all_of(steps) if steps[1:] else steps[0])
            case ast.Call(ast.Name("len"), [operand], []):
                members_of = self.read(operand, "set").evaluate
                return _Term("integer", lambda env: len(members_of(env)))
            case ast.IfExp(condition, then, otherwise):
                choose = self.read(condition, "boolean").evaluate
                a = self.read(then, values=values)
                b = self.read(otherwise, a.type, values)
                either = a.values + b.values
                return _Term(a.type, lambda env: (a if choose(env) else b).evaluate(env), either)
        raise _unsupported(node)

    def _name(self, name: str, values: tuple[str, ...]) -> _Term:
        if name in values and not (name in self.scope and self.scope[name].type == "choice"):
            return _constant("choice", name, name)
        if domain := self.scope.get(name):
            self.names.add(name)
            return _Term(domain.type, operator.itemgetter(name), domain.values)
        if name.lower() in _BOOLEANS:
            return _constant("boolean", _BOOLEANS[name.lower()])
        if name in self.words:
            return _constant("choice", name, name)
        raise Mistake(unknown("name", name, [*values, *self.scope, *self.words]))

    def _combine(self, node: ast.BinOp, values: tuple[str, ...]) -> _Term:
        a = self.read(node.left, values=values)
        table = {"integer": _ARITHMETIC, "set": _SET_ALGEBRA}.get(a.type, {})
        if type(node.op) not in table:
            raise _unsupported(node)
        apply, b = table[type(node.op)], self.read(node.right, a.type, a.values)
        if b.literal and not a.literal:
            _check_values(b.values, a.values)
        either = a.values + b.values
        return _Term(a.type, lambda env: apply(a.evaluate(env), b.evaluate(env)), either)

    def _compare(self, left: ast.expr, op: ast.cmpop, right: ast.expr) -> Callable[[Values], Any]:
        kind = type(op)
        if kind not in _COMPARISONS:
            raise Mistake("Compare with `==` or `!=`, not with `is`.")
        if kind in _MEMBERSHIP:
            a = self.read(left, "choice", self._values_of(right))
            b = self.read(right, "set", a.values)
        else:
            a = self.read(left, values=self._values_of(right))
            b = self.read(right, a.type, a.values)
        if kind in _ORDER and a.type not in ("integer", "set"):
            raise Mistake(f"`{ast.unparse(left)}` has no order. Compare it with `==` or `in`.")
        for literal, other in ((a, b), (b, a)):
            if literal.literal and not other.literal:
                _check_values(literal.values, other.values)
        compare, first, second = _COMPARISONS[kind], a.evaluate, b.evaluate
        return lambda env: compare(first(env), second(env))

    def _values_of(self, node: ast.expr) -> tuple[str, ...]:
        domain = self.scope.get(node.id.strip("`")) if isinstance(node, ast.Name) else None
        return domain.values if domain else ()


def _unsupported(node: ast.expr) -> Mistake:
    return Mistake(
        f"`{ast.unparse(node)}` is not supported. Use and, or, not, comparisons, in, len(set), "
        "+ - * on whole numbers, | & - on sets, and `a if test else b`."
    )
