"""Keeps text from models and users as text."""

import re

# Control characters can move the cursor or retitle a window; the rest reorder what is shown.
_UNSAFE = re.compile(
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"
)


def for_terminal(text: str) -> str:
    return _UNSAFE.sub(lambda match: ascii(match[0])[1:-1], text)


def for_spreadsheet(text: str) -> str:
    """A leading apostrophe stops a spreadsheet from reading the cell as a formula."""
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text
