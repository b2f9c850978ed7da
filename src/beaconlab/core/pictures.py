"""A document drawn as an image: a status board, or a signed form."""

import textwrap
from base64 import b64encode
from dataclasses import dataclass
from functools import lru_cache
from io import BytesIO
from math import cos, sin
from typing import Literal, NamedTuple

from PIL import Image, ImageDraw, ImageFont

Look = Literal["board", "form"]

# Large type on a small sheet, so that no provider's downscaling makes it a test of eyesight.
WIDTH, MARGIN, LINE = 768, 32, 32
TYPE_SIZE, CHARACTERS_A_LINE = 22, 60


class _Colours(NamedTuple):
    paper: str
    ink: str
    rule: str


_COLOURS: dict[Look, _Colours] = {
    "board": _Colours("#16202b", "#f2f5f7", "#46586b"),
    "form": _Colours("#fdfcf7", "#141414", "#9a9a94"),
}


@dataclass(frozen=True)
class Picture:
    look: Look
    title: str
    lines: tuple[str, ...]

    def url(self) -> str:
        return f"data:image/png;base64,{b64encode(self.png()).decode()}"

    def png(self) -> bytes:
        return _drawn(self)


@lru_cache(maxsize=128)
def _drawn(picture: Picture) -> bytes:
    """Every line looks alike, so that nothing but its words marks the decisive one."""
    font, colours = ImageFont.load_default(TYPE_SIZE), _COLOURS[picture.look]
    texts = filter(str.strip, (picture.title.upper(), *picture.lines))
    rows = [_wrapped(text, font) for text in texts]
    signed = picture.look == "form"
    height = 2 * MARGIN + sum(LINE * len(row) + LINE // 2 for row in rows) + 2 * LINE * signed
    image = Image.new("RGB", (WIDTH, height), colours.paper)
    draw, top = ImageDraw.Draw(image), MARGIN
    for index, row in enumerate(rows):
        for line in row:
            draw.text((MARGIN, top), line, colours.ink, font)
            top += LINE
        draw.line((MARGIN, top + 4, WIDTH - MARGIN, top + 4), colours.rule, 1 if index else 3)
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
    widths = range(CHARACTERS_A_LINE, 0, -1)
    tries = (textwrap.wrap(text, width, break_on_hyphens=False) for width in widths)
    return next(each for each in tries if max(map(font.getlength, each)) <= WIDTH - 2 * MARGIN)
