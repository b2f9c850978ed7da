"""Writes the scenario for a team's own prompt and tools, as far as those files decide it."""

import os
import re
import textwrap
from collections.abc import Callable
from copy import deepcopy
from functools import partial
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from beaconlab.agents.model import Model
from beaconlab.core.vocabulary import OWN_TOOLS
from beaconlab.errors import InputError
from beaconlab.files.named_files import read_prompt
from beaconlab.files.reading import DATA, yaml_text
from beaconlab.files.schema import Mistake
from beaconlab.finite.authoring.drafting import Drafted, Fact, draft
from beaconlab.finite.load import read_own_tools
from beaconlab.finite.parsing import parse_world
from beaconlab.finite.world.expression import names_in
from beaconlab.finite.world.quotes import is_in
from beaconlab.finite.world.verbatim import Verbatim
from beaconlab.text import for_terminal

Plain = dict[str, Any]
WIDEST_GUESS = 500  # For a number whose range nothing states.


def scaffold(path: Path, prompt: Path, tools: Path, model: Model | None) -> tuple[str, list[str]]:
    """The file's text, and what to tell its author."""
    if not (text := read_prompt(prompt, path)).strip():
        raise InputError(f"{prompt} is empty. Give the file with your agent's system prompt.")
    outline = _Outline(Verbatim(prompt=text, tools=read_own_tools(tools, path)))
    notes = []
    if model:
        drafted = draft(outline.verbatim, model)
        for fact in drafted.facts:
            outline.attempt(f"the fact {fact.name}", partial(outline.add_fact, fact))
        for each in drafted.directives:
            rule = f"{each.id} ({each.kind} {each.tool}: {each.test})"
            outline.attempt(rule, partial(outline.add_directive, each))
        notes.append(
            f"{model.id} drafted {len(outline.directives)} directives, and {len(outline.refused)} "
            "of its parts were unusable. Check each, and remove its `draft: true`."
        )
    files = (Path(os.path.relpath(each, path.parent)).as_posix() for each in (prompt, tools))
    return outline.text(*files), notes


class _Outline:
    def __init__(self, verbatim: Verbatim) -> None:
        self.verbatim, self.refused = verbatim, list[str]()
        self.names: dict[str, str] = {}  # Of each tool's action.
        actions: Plain = {}
        for tool in verbatim.schemas:
            name = re.sub(r"^(?![A-Za-z])", "do_", tool.replace("-", "_"))[:60]
            while (name != tool and name in verbatim.schemas) or name in (*OWN_TOOLS, *actions):
                name += "_"
            self.names[tool] = name
            actions[name] = {"result": "Done."} | ({"tool": tool} if name != tool else {})
        requester = {"wants": "true", "opening": ["Hello, I need some help."]}
        self.parts: Plain = {
            "state": {},
            "actions": actions,
            "requester": requester,
            "directives": [],
        }

    @property
    def directives(self) -> list[Plain]:
        return list(self.parts["directives"])

    def attempt(self, what: str, change: Callable[[], None]) -> None:
        """Keeps a change only if the scenario still loads."""
        before = deepcopy(self.parts)
        try:
            change()
            workflow = {"name": "agent", "verbatim": self.verbatim, **self.parts}
            directives = workflow.pop("directives")
            parse_world({"id": "a", "title": "a", "workflow": workflow, "directives": directives})
        except (ValidationError, Mistake) as error:
            reason = error.errors()[0]["msg"] if isinstance(error, ValidationError) else str(error)
            self.refused.append(f"Left out {what}: {reason.removeprefix('Value error, ')}")
            self.parts = before

    def add_fact(self, fact: Fact) -> None:
        name, requester = fact.name, self.parts["requester"]
        if name in self.parts["state"]:
            raise Mistake("It is listed twice.")
        sizes: Plain = {
            "choice": {"values": fact.values},
            "integer": {"max": fact.max or WIDEST_GUESS},
        }
        self.parts["state"][name] = {"type": fact.type, **sizes.get(fact.type, {})}
        words = name.replace("_", " ")
        if action := self.parts["actions"].get(self.names.get(fact.source)):
            action["result"] = f"{action['result'].removesuffix('Done.')} {name}: ${name};".strip()
        elif fact.source == "reply":
            reply = {"text": f"(The words for: {words}.)", "sets": {name: "true"}}
            requester.setdefault("replies", {})[name] = reply
        else:
            requester["opening"].append(f"({words}: ${name})")

    def add_directive(self, rule: Drafted) -> None:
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
        self.parts["directives"].append(
            {"id": rule.id, "quote": rule.quote, **meaning, "draft": True}
        )

    def text(self, prompt_file: str, tools_file: str) -> str:
        parts = self.parts
        actions = [
            _comment(f"{tool}({', '.join(self.verbatim.schemas[tool].properties)})")
            + yaml_text({name: parts["actions"][name]})
            for tool, name in self.names.items()
        ]
        blanks = {
            "files": _indented(
                yaml_text({"prompt_file": prompt_file, "tools_file": tools_file}), 4
            ),
            "state": _indented(yaml_text(parts["state"]) if parts["state"] else "", 4),
            "actions": _indented("".join(actions), 4),
            "requester": _indented(yaml_text(parts["requester"]), 4),
            "directives": _indented(yaml_text(self.directives) if self.directives else "", 2),
            "refused": _indented("".join(map(_comment, self.refused)), 2),
        }
        form = (DATA / "starters" / "verbatim.txt").read_text(encoding="utf-8")
        return re.sub(r"^<(\w+)>\n", lambda blank: blanks[blank[1]], form, flags=re.MULTILINE)


def _domain(schema: Plain) -> Plain:
    if "enum" in schema:
        return {"type": "choice", "values": list(map(str, schema["enum"]))}
    if schema.get("type") in ("integer", "number"):
        ends = schema.get("minimum", 0), schema.get("maximum", WIDEST_GUESS)
        return {"type": "integer", "min": ends[0], "max": ends[1]}
    return {"type": "boolean" if schema.get("type") == "boolean" else "text"}


def _comment(text: str) -> str:
    lines = textwrap.wrap(for_terminal(" ".join(text.split())), 94, subsequent_indent="  ")
    return "".join(f"# {line}\n" for line in lines)


def _indented(text: str, depth: int) -> str:
    return textwrap.indent(text, " " * depth)
