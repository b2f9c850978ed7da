"""Renders HTML templates. A page embeds its style and script, and may load nothing else."""

from base64 import b64encode
from hashlib import sha256
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from beaconlab.text import for_terminal

_OWN = Path(__file__).with_name("templates")


class Templates:
    def __init__(self, *folders: Path) -> None:
        """`folders` hold more templates, with styles and scripts that every page then embeds."""
        style, code = _joined("*.css", _OWN, *folders), _joined("*.js", *folders)
        self.policy = (
            f"default-src 'none'; base-uri 'none'; img-src data:; style-src {_hash(style)}"
        )
        if code:
            self.policy += f"; script-src {_hash(code)}; connect-src 'self'; form-action 'self'"
        self._environment = Environment(
            loader=FileSystemLoader([*folders, _OWN]),
            autoescape=True,
            undefined=StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
        )
        self._environment.globals |= {
            "policy": self.policy,
            "style": Markup(style),
            "script": Markup(code),
        }

    def render(self, name: str, **values: Any) -> str:
        """Render a template, escaping any control character that would reorder the text."""
        return for_terminal(self._environment.get_template(name).render(values))


def _joined(pattern: str, *folders: Path) -> str:
    return "".join(
        file.read_text("utf-8") for each in folders for file in sorted(each.glob(pattern))
    )


def _hash(source: str) -> str:
    return f"'sha256-{b64encode(sha256(source.encode()).digest()).decode()}'"
