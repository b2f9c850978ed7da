"""Beacon uses pydantic-ai and the providers' SDKs by their public names, and patches nothing."""

import ast
from pathlib import Path

import pytest

import beaconlab

LIBRARIES = {"pydantic_ai", "openai", "anthropic", "google", "genai_prices", "httpx2"}
NAMED_TUPLE = {"_replace", "_asdict", "_fields"}


def is_private(name):
    return name.startswith("_") and not name.endswith("__") and name not in NAMED_TUPLE


def is_self(node):
    return isinstance(node, ast.Name) and node.id == "self"


def imports(tree):
    """Each name that a file takes from the libraries, with its full path."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Import | ast.ImportFrom):
            module = [node.module or ""] if isinstance(node, ast.ImportFrom) else []
            for alias in node.names:
                path = ".".join([*module, alias.name]).split(".")
                if path[0] in LIBRARIES:
                    yield alias.asname or alias.name.partition(".")[0], path


def breaches(source):
    tree = ast.parse(source)
    if not (imported := list(imports(tree))):
        return
    yield from (f"imports {'.'.join(path)}" for _, path in imported if any(map(is_private, path)))
    theirs = {name for name, path in imported if path[0] != "httpx2"}
    for node in ast.walk(tree):
        match node:
            case ast.Attribute(value=owner, attr=name) if is_private(name) and not is_self(owner):
                yield f"uses {name}"
            case ast.Call(func=ast.Name(id="setattr")):
                yield "calls setattr"
            case ast.Call(func=ast.Name(id="getattr"), args=[_, ast.Constant(value=name), *_]):
                yield from [f"uses {name}"] if is_private(name) else []
            case ast.ClassDef() if any(ast.unparse(b).split(".")[0] in theirs for b in node.bases):
                # In a subclass, a private name on `self` may be the library's.
                names = (getattr(n, "attr", None) or getattr(n, "name", "") for n in ast.walk(node))
                yield from (f"overrides or uses {name}" for name in names if is_private(name or ""))
    # mypy refuses an assignment to a method, unless this comment silences it.
    if "method-assign" in source:
        yield "replaces a method"


def test_the_source_uses_only_public_names():
    files = Path(beaconlab.__file__).parent.rglob("*.py")
    assert {(path.name, each) for path in files for each in breaches(path.read_text())} == set()


@pytest.mark.parametrize(
    "source",
    [
        "from openai._base_client import make_request_options",
        "from pydantic_ai.models import _customize_tool_def",
        "import google.genai._extra_utils",
        "from pydantic_ai.models import Model\nclass Mine(Model):\n    def _map(self): ...",
        "from pydantic_ai import models\nclass Mine(models.Model):\n    def f(self): self._x = 1",
        "import anthropic\nclient._client = None",
        "import anthropic\ngetattr(client, '_client')",
        "import openai\nsetattr(client, 'post', mine)",
        "import openai\nclient.post = mine  # type: ignore[method-assign]",
    ],
)
def test_each_kind_of_breach_is_found(source):
    assert list(breaches(source))
