"""Separates a model's reasoning from what it says, where a server has left both in one text."""

import re

_NAME = r"(?:\w{1,12}:)?(?:think|thinking|thought|reasoning)"
_OPENS = rf"<{_NAME}>|\[THINK\]|◁think▷|(?:<\|start\|>assistant)?<\|channel\|>analysis<\|message\|>"
_CLOSES = rf"</{_NAME}>|\[/THINK\]|◁/think▷|<\|channel\|>(?:final|commentary)<\|message\|>"
_MARKER = re.compile(f"(?P<opens>{_OPENS})|{_CLOSES}", re.I)
_IN_A_SENTENCE = re.compile(r"``|\w  [a-z]")  # What stands around a tag that is only mentioned.


def split_reasoning(text: str) -> tuple[str, str | None]:
    """Return the visible text and the reasoning, which is None if the text has no reasoning tags.

    Many chat templates write the opening tag themselves, so that only the closing one comes back.
    All that stands before such a tag is reasoning.
    """
    said, thought, start, is_inside = list[str](), list[str](), 0, False
    for marker in _MARKER.finditer(text):
        begin, end = marker.span()
        around = text[max(0, begin - 2) : begin] + text[end : end + 2]
        if not is_inside and _IN_A_SENTENCE.search(around):
            continue
        is_reasoning = is_inside or not (marker["opens"] or start)
        (thought if is_reasoning else said).append(text[start:begin])
        start, is_inside = end, bool(marker["opens"])
    if not start:
        return text, None
    (thought if is_inside else said).append(text[start:])
    return "".join(said).strip(), "\n".join(thought).strip()
