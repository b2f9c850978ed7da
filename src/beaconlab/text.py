"""Normalises text for comparison, and escapes untrusted text for terminals and spreadsheets."""

import html
import re
import unicodedata
from collections.abc import Collection, Sequence

# Control characters, which can move the cursor or retitle a window, marks that reverse the
# direction of text, and code points that are not characters.
_UNSAFE = re.compile(
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"
)
REDACTED = "[redacted]"  # Stands in for an API key.
_STRAIGHT = str.maketrans("\u2018\u2019\u201c\u201d", "''\"\"")


def straightened(text: str) -> str:
    """Normalise line breaks, spacing and quotation marks, which change when text is retyped."""
    return " ".join(straight_quotes(text).split())


def straight_quotes(text: str) -> str:
    return text if text.isascii() else unicodedata.normalize("NFKC", text).translate(_STRAIGHT)


def unescaped(text: str) -> str:
    """Decode HTML entities. `html.unescape` alone raises on an entity with thousands of digits."""
    return re.sub(r"&#?\w{1,10};", lambda match: html.unescape(match[0]), text)


_WORD, _HUMP = re.compile(r"[^\W_]+"), re.compile(r"(?<=[a-z])(?=[A-Z])")


def words_of(name: str) -> list[str]:
    """Split a name into lower-case words: `refundOrder` gives `refund` and `order`."""
    return _WORD.findall((name if name.islower() else _HUMP.sub(" ", name)).casefold())


def squeezed(name: str) -> str:
    """The name's letters and digits in lower case, for comparing different spellings."""
    return "".join(words_of(name))


def respelt(word: str, options: Collection[str]) -> str:
    """The one option that differs from the word only in case or punctuation, or else the word."""
    plain = squeezed(unicodedata.normalize("NFKC", word))
    alike = [each for each in options if squeezed(each) == plain]
    return alike[0] if len(alike) == 1 and not word.startswith("-") else word


def file_stem(name: str) -> str:
    """A study's name as part of a file's name, which a shell takes without quotes."""
    return re.sub(r"[ ,'()&+]+", "-", name)


def for_terminal(text: str) -> str:
    return _UNSAFE.sub(lambda match: ascii(match[0])[1:-1], text)


def for_spreadsheet(text: str) -> str:
    """Put an apostrophe before text that a spreadsheet would otherwise run as a formula."""
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text


def clipped_line(text: str, longest: int) -> str:
    line = " ".join(text.split())
    return line if len(line) <= longest else f"{line[:longest]}\N{HORIZONTAL ELLIPSIS}"


def series(items: Sequence[str]) -> str:
    return items[0] if len(items) == 1 else f"{', '.join(items[:-1])} and {items[-1]}"
