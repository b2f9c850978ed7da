"""The expression syntax of world files, as z3 terms."""

import ast
import operator
from functools import cache, reduce
from itertools import pairwise

import z3

TRUE, FALSE = z3.BoolVal(True), z3.BoolVal(False)
BOOLEANS = {"true": TRUE, "yes": TRUE, "false": FALSE, "no": FALSE}
ARITHMETIC = {ast.Add: operator.add, ast.Sub: operator.sub, ast.Mult: operator.mul}
ALGEBRA = {ast.BitOr: z3.Or, ast.BitAnd: z3.And, ast.Sub: lambda a, b: z3.And(a, z3.Not(b))}


class Words(dict):
    """A set, as a condition for each possible member. A choice is a set of exactly one."""

    def __missing__(self, word):
        return FALSE


def number(value):
    return z3.BitVecVal(value, value.bit_length() + 1)


def widened(a, b, spare=0):
    width = max(a.size(), b.size()) + spare
    return z3.SignExt(width - a.size(), a), z3.SignExt(width - b.size(), b)


def arithmetic(op, a, b):
    # Every result gets the bits that it could need, so nothing wraps round.
    return ARITHMETIC[op](*widened(a, b, min(a.size(), b.size()) if op is ast.Mult else 1))


def total(amounts):
    """The sum of those (condition, amount) pairs whose condition holds."""
    terms = [choose(holds, number(amount), number(0)) for holds, amount in amounts]
    return reduce(lambda a, b: arithmetic(ast.Add, a, b), terms, number(0))


def size(words):
    return total((holds, 1) for holds in words.values())


def choose(condition, a, b):
    if isinstance(a, Words):
        return Words({word: z3.If(condition, a[word], b[word]) for word in a | b})
    return z3.If(condition, *(widened(a, b) if z3.is_bv(a) else (a, b)))


def equal(a, b):
    if isinstance(a, Words):
        return z3.And([a[word] == b[word] for word in a | b])
    return operator.eq(*(widened(a, b) if z3.is_bv(a) else (a, b)))


def at_most(a, b):
    if isinstance(a, Words):
        return z3.And([z3.Implies(a[word], b[word]) for word in a])
    return operator.le(*widened(a, b))


COMPARISONS = {
    ast.Eq: equal,
    ast.NotEq: lambda a, b: z3.Not(equal(a, b)),
    ast.LtE: at_most,
    ast.GtE: lambda a, b: at_most(b, a),
    ast.Lt: lambda a, b: z3.And(at_most(a, b), z3.Not(equal(a, b))),
    ast.Gt: lambda a, b: z3.And(at_most(b, a), z3.Not(equal(a, b))),
    ast.In: at_most,
    ast.NotIn: lambda a, b: z3.Not(at_most(a, b)),
}


def constant(domain, value):
    match domain["type"]:
        case "boolean":
            return z3.BoolVal(value)
        case "integer":
            return number(value)
    members = value if domain["type"] == "set" else [value]
    return Words({word: z3.BoolVal(word in members) for word in [*domain["values"], *members]})


def unknown(domain):
    """A free value of the domain's type. `inside` confines it to the domain."""
    match domain["type"]:
        case "boolean":
            return z3.FreshBool()
        case "integer":
            return z3.FreshConst(widened(number(domain["min"]), number(domain["max"]))[0].sort())
    return Words({word: z3.FreshBool() for word in domain["values"]})


def inside(domain, value):
    if domain["type"] == "boolean":
        return TRUE
    if domain["type"] == "integer":
        return z3.And(at_most(number(domain["min"]), value), at_most(value, number(domain["max"])))
    members = [value[word] for word in domain["values"]]
    strays = [z3.Not(value[word]) for word in value if word not in domain["values"]]
    if domain["type"] == "choice":
        return z3.And(z3.Or(members), z3.AtMost(*members, 1), *strays)
    return z3.And(z3.AtLeast(*members, domain["min"]), *strays)


@cache
def tree(text):
    return ast.parse(f"({text})", mode="eval").body


@cache
def names(text):
    return frozenset(node.id for node in ast.walk(tree(text)) if isinstance(node, ast.Name))


def translate(text, scope, words=()):
    """The value of `text`. A bare word among `words` is itself, even if a variable has its name."""
    return _term(tree(text), scope, words)


def _term(node, scope, words=()):
    match node:
        case ast.Constant(bool() as value):
            return z3.BoolVal(value)
        case ast.Constant(int() as value):
            return number(value)
        case ast.Name(name) if name not in words and (name in scope or name in BOOLEANS):
            return scope[name] if name in scope else BOOLEANS[name]
        case ast.Name(word) | ast.Constant(str() as word):
            return Words({word: TRUE})
        case ast.List(items) | ast.Set(items) | ast.Tuple(items):
            members = [_term(item, scope, words) for item in items]
            return Words({w: z3.Or([m[w] for m in members]) for each in members for w in each})
        case ast.UnaryOp(ast.Not(), operand):
            return z3.Not(_term(operand, scope))
        case ast.UnaryOp(ast.USub(), operand):
            return arithmetic(ast.Sub, number(0), _term(operand, scope))
        case ast.BoolOp(op, operands):
            join = z3.And if isinstance(op, ast.And) else z3.Or
            return join([_term(operand, scope) for operand in operands])
        case ast.BinOp(left, op, right):
            a, b = _pair(left, right, scope, words)
            if isinstance(a, Words):
                return Words({word: ALGEBRA[type(op)](a[word], b[word]) for word in a | b})
            return arithmetic(type(op), a, b)
        case ast.Compare(first, ops, rest):
            links = zip(ops, pairwise([first, *rest]), strict=True)
            return z3.And([COMPARISONS[type(op)](*_pair(*pair, scope)) for op, pair in links])
        case ast.Call(ast.Name("len"), [operand], []):
            return size(_term(operand, scope))
        case ast.IfExp(condition, then, otherwise):
            return choose(_term(condition, scope), *_pair(then, otherwise, scope, words))
    raise NotImplementedError(f"No translation for `{ast.unparse(node)}`.")


def _pair(left, right, scope, words=()):
    """Two operands, each read in the light of the values that a variable opposite can take."""

    def offered(node):
        value = scope.get(node.id) if isinstance(node, ast.Name) else None
        return [*words, *value] if isinstance(value, Words) else words

    return _term(left, scope, offered(right)), _term(right, scope, offered(left))
