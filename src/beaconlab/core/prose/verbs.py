"""The words in which prose and results say that a tool has done its work."""

from beaconlab.text import words_of

IRREGULAR = {"pay": "paid", "send": "sent", "freeze": "frozen", "unfreeze": "unfrozen"}
IRREGULAR |= {"sell": "sold", "buy": "bought", "reset": "reset", "set": "set"}


def participles(tool: str) -> set[str]:
    """Every spelling that a word of the name might take, such as "cancelled" for `cancel_order`."""
    return {
        form
        for word in words_of(tool)
        for form in (f"{word}d", f"{word}{word[-1]}ed", IRREGULAR.get(word, f"{word}ed"))
    }
