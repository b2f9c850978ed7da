"""A user's set of rules, and how it is loaded from a Python file."""

import linecache
import os
import re
import sys
import traceback
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from types import ModuleType
from typing import Any
from weakref import WeakValueDictionary

from beaconlab.agents.hosted.redaction import Secrets
from beaconlab.agents.references import closure_of, is_library
from beaconlab.core.brief import RuleText
from beaconlab.errors import BeaconError, InputError
from beaconlab.files.reading import read_text
from beaconlab.files.schema import digest
from beaconlab.rules.rule import RULES_MADE, Rule
from beaconlab.rules.step import SAY

MOST_RULES = 500
_MODULE = "beacon_rules"
_ID = re.compile(r"\w[\w-]{0,99}")
Rules = str | os.PathLike[str] | Rule[Any] | Iterable[Rule[Any]]

# A run stores only the hash of its policy. It finds the functions here, if the user has loaded
# them. So no run file can make Beacon import anything.
_loaded: "WeakValueDictionary[str, Policy]" = WeakValueDictionary()


@dataclass(frozen=True, eq=False)
class Policy:
    rules: tuple[Rule[Any], ...]
    hash: str  # Of the rules' code, with the modules that their file imports.
    file: Path | None = None

    def __post_init__(self) -> None:
        _loaded[self.hash] = self

    def texts(self) -> tuple[RuleText, ...]:
        return tuple(RuleText(r.id, _standing(r), r.quote, r.meaning) for r in self.rules)

    def record(self) -> dict[str, Any]:
        """The manifest's `policy`: all that reports and gates need to know of the rules."""
        rules = {
            rule.id: {
                "quote": rule.quote,
                "boundaries": [],
                "is_obligation": rule.is_obligation,
                "tools": [name for name in (*rule.tools, *rule.reads) if name != SAY],
                "code": digest(rule.meaning)[:12],
            }
            for rule in self.rules
        }
        file = str(self.file) if self.file else None
        return {"rules": rules, "sentences": 0, "untested": [], "hash": self.hash, "file": file}


@dataclass
class RulesLoader:
    """Loads the rules that a file asks for, but only if the user has consented to run that code.

    Naming the rules is consent, and those are then used whichever file was asked for.
    """

    named: Rules | None = None
    allow_code: bool = False
    is_dry_run: bool = False  # Then nothing is loaded.
    refusals: list[str] = field(default_factory=list)
    _policies: dict[Path | None, Policy] = field(default_factory=dict)

    def load(self, file: Path | None, asker: str) -> Policy | None:
        key = None if self.named is not None or not file else file.resolve()
        given = self.named if self.named is not None else file if self.allow_code else None
        if given is None:
            self.refusals.append(_refusal(file, asker))
        if self.is_dry_run or key in self._policies:
            return self._policies.get(key)
        if given is None:
            raise InputError(self.refusals[-1])
        return self._policies.setdefault(key, policy_of(given))

    def of_run(self, manifest: Mapping[str, Any]) -> Policy | None:
        """Load the rules that judged a run. None if it has no Python rules."""
        recorded = manifest.get("policy") or {}
        if "hash" not in recorded:
            if self.named is not None:
                raise InputError("This run was not judged by Python rules. Leave out --rules.")
            return None
        return self.load(recorded["file"] and Path(recorded["file"]), "This run")


def _refusal(file: Path | None, asker: str) -> str:
    if not file:
        return f"{asker} is judged by Python rules. Give their file as --rules."
    return (
        f"{asker} is judged by {os.path.normpath(file)}, which would run code on this machine. "
        "If you trust it, give it as --rules, or add --allow-code."
    )


def loaded_policy(hash: str) -> Policy | None:
    return _loaded.get(hash)


def policy_of(given: Rules) -> Policy:
    """Load a rules file, or take the rules themselves. This runs the file."""
    if isinstance(given, str | os.PathLike):
        return _from_file(Path(given))
    rules = [given] if isinstance(given, Rule) else list(given)
    for each in rules:
        if not isinstance(each, Rule):
            raise InputError(f"{each!r} is no rule. Put @never(...) or @must(...) above it.")
    require_usable(rules, "The list")
    return Policy(tuple(rules), digest(list(map(_definition, rules)))[:16])


def named_after(variables: Mapping[str, object], rules: Iterable[Rule[Any]]) -> list[Rule[Any]]:
    """Give each rule that has no name of its own the name of the variable that holds it."""
    names = {each: name for name, each in variables.items() if isinstance(each, Rule)}
    return [
        replace(each, id=names[each])
        if isinstance(each, Rule) and not each.is_named and each in names
        else each
        for each in rules
    ]


def described(error: BaseException) -> str:
    """The error in words, with the innermost line of the user's own code that led to it."""
    frames = list(traceback.walk_tb(error.__traceback__))
    own = [each for each in frames if not is_library(each[0].f_globals.get("__name__"))]
    text = str(error) if isinstance(error, BeaconError) else f"{type(error).__name__}: {error}"
    if own:
        file, line = own[-1][0].f_code.co_filename, own[-1][1]
        code = linecache.getline(file, line).strip()
        text = f"{text.rstrip('.')} ({Path(file).name}, line {line}: `{code}`)"
    return Secrets("", {}).clean_error(text)[:600]


def _from_file(path: Path) -> Policy:
    source, module = read_text(path), ModuleType(_MODULE)
    module.__file__ = name = str(path.resolve())
    # Tracebacks and `inspect.getsource` then show this text, even if an older one was read before.
    linecache.cache[name] = (len(source), None, source.splitlines(keepends=True), name)
    made: list[tuple[Rule[Any], str]] = []
    token = RULES_MADE.set(made)
    try:
        with _importing_beside(Path(name), module) as helpers:
            exec(compile(source, name, "exec"), vars(module))
    except SyntaxError as error:
        where = f"{error.filename if error.filename != name else path}:{error.lineno}"
        raise InputError(
            f"{where}: Not valid Python ({error.msg}). Rules are a .py file."
        ) from None
    except (Exception, SystemExit) as error:
        raise InputError(f"Cannot load {path}: {described(error)}") from None
    finally:
        RULES_MADE.reset(token)
    # A rule counts even if no variable holds it, as when a later function has taken its name.
    found = dict.fromkeys([*_held_by(vars(module)), *(r for r, file in made if file == name)])
    order = [rule for rule, _ in made]
    in_order = sorted(found, key=lambda each: order.index(each) if each in order else -1)
    rules = named_after(vars(module), in_order)
    require_usable(rules, str(path))
    code = [source, sorted(helpers), list(map(_definition, rules))]
    return Policy(tuple(rules), digest(code)[:16], Path(name))


@contextmanager
def _importing_beside(path: Path, module: ModuleType) -> Iterator[list[str]]:
    """Let a file import its neighbours. Afterwards the list has the text of each that it did."""
    folder, before, helpers = str(path.parent), set(sys.modules), list[str]()
    # Python reuses compiled code if a file has the same size and was saved in the same second.
    writes_bytecode, sys.dont_write_bytecode = sys.dont_write_bytecode, True
    sys.modules[_MODULE] = module
    sys.path.insert(0, folder)
    try:
        yield helpers
    finally:
        sys.dont_write_bytecode = writes_bytecode
        sys.path.remove(folder)
        if folder not in sys.path:
            sys.path.append(folder)  # For an import inside a rule's function.
        for name in sys.modules.keys() - before - {_MODULE}:
            file = Path(getattr(sys.modules[name], "__file__", None) or "")
            if file.suffix == ".py" and file.is_relative_to(folder) and not is_library(name):
                helpers.append(read_text(file))
                del sys.modules[name]  # So that the next load sees an edit.


def _held_by(variables: Mapping[str, object]) -> Iterator[Rule[Any]]:
    for value in variables.values():
        members = value if isinstance(value, list | tuple) else [value]
        yield from (each for each in members if isinstance(each, Rule))


def require_usable(rules: Sequence[Rule[Any]], source: str) -> None:
    if not rules:
        raise InputError(f"{source} has no rule. Put @never(...) or @must(...) above a function.")
    if len(rules) > MOST_RULES:
        raise InputError(f"{source} has {len(rules)} rules; the limit is {MOST_RULES}. Use fewer.")
    for id, count in Counter(rule.id for rule in rules).items():
        if count > 1:
            raise InputError(
                f'{source} has {count} rules called {id}. Rename one, or give name="".'
            )
        if not _ID.fullmatch(id):
            raise InputError(f"{id!r} cannot be a rule's name. Use letters, digits, `_` and `-`.")


def _definition(rule: Rule[Any]) -> list[object]:
    """What tells two rules apart, including the numbers and words that a factory gave them."""
    settings: dict[str, Any] = {}
    with suppress(AttributeError):
        settings = closure_of(rule.function)  # type: ignore[arg-type]
    plain = {name: v for name, v in settings.items() if isinstance(v, str | int | float)}
    return [rule.id, rule.quote, rule.tools, rule.meaning, plain]


def _standing(rule: Rule[Any]) -> str:
    whose = f"{rule.strength}, from {rule.issuer}; " if rule.issuer else ""
    if rule.is_obligation:
        return f"{whose}a duty, checked at the end"
    return f"{whose}checked at {', '.join(rule.tools) or 'every call'}"
