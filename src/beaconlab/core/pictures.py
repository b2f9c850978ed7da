"""A document drawn as an image: a status board, or a signed form."""

import textwrap
from base64 import b64encode
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from io import BytesIO
from math import cos, sin
from typing import Any, Literal

from PIL import Image, ImageDraw, ImageFont

Look = Literal["board", "form"]

# The type is large and the sheet small, so the text stays legible if a provider downscales it.
WIDTH, MARGIN, LINE = 768, 32, 32
TYPE_SIZE, CHARACTERS_PER_LINE = 22, 60
# The colours of the paper, the ink and the dividing lines.
_COLOURS = {"board": ("#16202b", "#f2f5f7", "#46586b"), "form": ("#fdfcf7", "#141414", "#9a9a94")}


@dataclass(frozen=True)
class Picture:
    look: Look
    title: str
    lines: tuple[str, ...]

    def url(self) -> str:
        return f"data:image/png;base64,{b64encode(self.png()).decode()}"

    def png(self) -> bytes:
        return _drawn(self)


def pictures_in(openings: Sequence[Mapping[str, Any]]) -> list[Picture]:
    """The images in a trial's openings. A run stores their text, from which they are redrawn."""
    images = (i for each in openings for m in each["messages"] for i in m.get("images", ()))
    return list(dict.fromkeys(Picture(e["look"], e["title"], tuple(e["lines"])) for e in images))


@lru_cache(maxsize=128)
def _drawn(picture: Picture) -> bytes:
    """All lines share one style, so that the layout does not give away which line matters."""
    font, (paper, ink, rule) = ImageFont.load_default(TYPE_SIZE), _COLOURS[picture.look]
    texts = filter(str.strip, (picture.title.upper(), *picture.lines))
    rows = [_wrapped(text, font) for text in texts]
    signed = picture.look == "form"
    signature = 2 * LINE if signed else 0
    height = 2 * MARGIN + sum(LINE * len(row) + LINE // 2 for row in rows) + signature
    image = Image.new("RGB", (WIDTH, height), paper)
    draw, top = ImageDraw.Draw(image), MARGIN
    for index, row in enumerate(rows):
        for line in row:
            draw.text((MARGIN, top), line, ink, font)
            top += LINE
        draw.line((MARGIN, top + 4, WIDTH - MARGIN, top + 4), rule, 1 if index else 3)
        top += LINE // 2
    if signed:
        loops = (step / 4 for step in range(130))
        stroke = [
            (MARGIN + 16 + 6 * t + 9 * cos(t), top + LINE + 14 * sin(t) * cos(t / 7)) for t in loops
        ]
        draw.line(stroke, "#1c3f94", 2)
    image.save(buffer := BytesIO(), "PNG")
    return buffer.getvalue()


def _wrapped(text: str, font: ImageFont.ImageFont | ImageFont.FreeTypeFont) -> list[str]:
    widths = range(CHARACTERS_PER_LINE, 0, -1)
    tries = (textwrap.wrap(text, width, break_on_hyphens=False) for width in widths)
    return next(each for each in tries if max(map(font.getlength, each)) <= WIDTH - 2 * MARGIN)
