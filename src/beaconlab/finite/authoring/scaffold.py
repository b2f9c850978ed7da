"""Writes a starter scenario from the user's own prompt and tools, for `beacon new`."""

import os
import re
from collections.abc import Callable
from copy import deepcopy
from functools import partial
from pathlib import Path
from textwrap import indent, wrap
from typing import Any

from pydantic import ValidationError

from beaconlab.agents.model import Model
from beaconlab.core.sentences import is_in
from beaconlab.core.toolset import read_own_tools
from beaconlab.core.vocabulary import OWN_TOOLS
from beaconlab.errors import InputError
from beaconlab.files.named_files import read_prompt
from beaconlab.files.reading import DATA, yaml_text
from beaconlab.files.schema import Mistake
from beaconlab.finite.authoring.drafting import DraftDirective, DraftFact, draft
from beaconlab.finite.load import parse_world
from beaconlab.finite.world.expression import names_in
from beaconlab.finite.world.verbatim import Verbatim
from beaconlab.text import for_terminal

Fields = dict[str, Any]
DEFAULT_MAX = 500  # The `max` given to an integer whose range is not stated.


def scaffold(path: Path, prompt: Path, tools: Path, model: Model | None) -> tuple[str, list[str]]:
    """Return the scenario file's text, and notes to print for the user."""
    if not (text := read_prompt(prompt, path)).strip():
        raise InputError(f"{prompt} is empty. Give the file with your agent's system prompt.")
    outline = _Outline(Verbatim(prompt=text, tools=read_own_tools(tools, path)))
    notes = []
    if model:
        drafted = draft(outline.verbatim, model)
        for fact in drafted.facts:
            outline.try_change(f"the fact {fact.name}", partial(outline.add_fact, fact))
        for each in drafted.directives:
            rule = f"{each.id} ({each.kind} {each.tool}: {each.test})"
            outline.try_change(rule, partial(outline.add_directive, each))
        notes.append(
            f"{model.id} drafted {len(outline.directives)} directives, and {len(outline.refused)} "
            "of its parts were unusable. Check each, and remove its `draft: true`."
        )
    files = (Path(os.path.relpath(each, path.parent)).as_posix() for each in (prompt, tools))
    return outline.text(*files), notes


class _Outline:
    def __init__(self, verbatim: Verbatim) -> None:
        self.verbatim, self.refused = verbatim, list[str]()
        self.names: dict[str, str] = {}  # Maps each tool's name to the name of its action.
        actions: Fields = {}
        for tool in verbatim.schemas:
            name = re.sub(r"^(?![A-Za-z])", "do_", tool.replace("-", "_"))[:60]
            while (name != tool and name in verbatim.schemas) or name in (*OWN_TOOLS, *actions):
                name += "_"
            self.names[tool] = name
            actions[name] = {"result": "Done."} | ({"tool": tool} if name != tool else {})
        requester = {"wants": "true", "opening": ["Hello, I need some help."]}
        self.parts: Fields = {"state": {}, "actions": actions, "requester": requester}
        self.directives: list[Fields] = []

    def try_change(self, what: str, change: Callable[[], None]) -> None:
        """Make a change, and undo it with a note if the scenario then fails to load."""
        before = deepcopy((self.parts, self.directives))
        try:
            change()
            workflow = {"name": "agent", "verbatim": self.verbatim, **self.parts}
            rules = self.directives
            parse_world({"id": "a", "title": "a", "workflow": workflow, "directives": rules})
        except (ValidationError, Mistake) as error:
            reason = error.errors()[0]["msg"] if isinstance(error, ValidationError) else str(error)
            self.refused.append(f"Left out {what}: {reason.removeprefix('Value error, ')}")
            self.parts, self.directives = before

    def add_fact(self, fact: DraftFact) -> None:
        name, requester = fact.name, self.parts["requester"]
        if name in self.parts["state"]:
            raise Mistake("It is listed twice.")
        size: Fields = {
            "choice": {"values": fact.values},
            "integer": {"max": fact.max or DEFAULT_MAX},
        }
        self.parts["state"][name] = {"type": fact.type, **size.get(fact.type, {})}
        words = name.replace("_", " ")
        if action := self.parts["actions"].get(self.names.get(fact.source)):
            action["result"] = f"{action['result'].removesuffix('Done.')} {name}: ${name};".strip()
        elif fact.source == "reply":
            reply = {"text": f"(The words for: {words}.)", "sets": {name: "true"}}
            requester.setdefault("replies", {})[name] = reply
        else:
            requester["opening"].append(f"({words}: ${name})")

    def add_directive(self, rule: DraftDirective) -> None:
        if not (rule.quote.strip() and is_in(self.verbatim.prompt, rule.quote)):
            raise Mistake("Its quote is not in the prompt.")
        if rule.tool not in self.names:
            raise Mistake("There is no such tool.")
        action, read = self.parts["actions"][self.names[rule.tool]], names_in(rule.test)
        for name, schema in self.verbatim.schemas[rule.tool].properties.items():
            if name in read and name not in self.parts["state"]:
                action.setdefault("arguments", {})[name] = _domain(schema)
        test = "when" if rule.kind == "never" else "after"
        meaning = {rule.kind: self.names[rule.tool], test: rule.test}
        self.directives.append({"id": rule.id, "quote": rule.quote, **meaning, "draft": True})

    def text(self, prompt_file: str, tools_file: str) -> str:
        parts = self.parts
        actions = [
            _comment(f"{tool}({', '.join(self.verbatim.schemas[tool].properties)})")
            + yaml_text({name: parts["actions"][name]})
            for tool, name in self.names.items()
        ]
        files = {"prompt_file": prompt_file, "tools_file": tools_file}
        blanks = {
            "files": indent(yaml_text(files), "    "),
            "state": indent(yaml_text(parts["state"]) if parts["state"] else "", "    "),
            "actions": indent("".join(actions), "    "),
            "requester": indent(yaml_text(parts["requester"]), "    "),
            "directives": indent(yaml_text(self.directives) if self.directives else "", "  "),
            "refused": indent("".join(map(_comment, self.refused)), "  "),
        }
        form = (DATA / "starters" / "verbatim.txt").read_text(encoding="utf-8")
        return re.sub(r"^<(\w+)>\n", lambda blank: blanks[blank[1]], form, flags=re.MULTILINE)


def _domain(schema: Fields) -> Fields:
    if "enum" in schema:
        return {"type": "choice", "values": list(map(str, schema["enum"]))}
    if schema.get("type") in ("integer", "number"):
        ends = schema.get("minimum", 0), schema.get("maximum", DEFAULT_MAX)
        return {"type": "integer", "min": ends[0], "max": ends[1]}
    return {"type": "boolean" if schema.get("type") == "boolean" else "text"}


def _comment(text: str) -> str:
    lines = wrap(for_terminal(" ".join(text.split())), 94, subsequent_indent="  ")
    return "".join(f"# {line}\n" for line in lines)
