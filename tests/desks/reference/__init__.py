"""A scripted agent that works a desk from what a model would see, as a check on the answer keys.

It shares no code with the desks. It loads their wordings only to recognise a paragraph or a
message and to read its blanks, and then applies its own reading of the English. So keep it blind:
when it disagrees with a key, go by the handbook's words, and not by the desk's code.
"""

from tests.desks.reference.agent import Played, play
from tests.desks.reference.comparison import compare, disagreements

__all__ = ["Played", "compare", "disagreements", "play"]
