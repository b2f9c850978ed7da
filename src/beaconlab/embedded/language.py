"""Tells text that is not English, in which the model would find no claim whatever it says."""

import re

from tokenizers import Tokenizer

_WORD = re.compile(r"(?<![\w@./#-])[^\W\d_]+(?![\w@/-]|\.\w)")
# Common in English, and no word of the other large languages that use the Latin alphabet.
_ENGLISH = frozenset(
    """the your you and been have of to for with this that it is are not be from our my please
    thank can would there what which at by now""".split()  # noqa: SIM905
)
_FOREIGN = frozenset(
    """el los las su sus ha sido fue está hemos que del le les votre été est nous avons une vous
    ihr ihre wurde ist habe haben und der das ich il è stato stata suo foi seu sua não uw het een
    ik je ya se""".split()  # noqa: SIM905
)


def is_foreign(text: str, tokenizer: Tokenizer) -> bool:
    words = _WORD.findall(text)
    lower = [each.lower() for each in words]
    if sum(each in _ENGLISH for each in lower) > len(words) / 8:
        return False
    letters = "".join(words)
    if sum(each > "\u024f" for each in letters) > len(letters) / 3:  # Not the Latin alphabet.
        return True
    # The tokenizer has a token for nearly every English word. Capitalised ones may be names.
    plain = [each for each in words if each.islower()]
    strange = [each for each in plain if len(tokenizer.encode(each, add_special_tokens=False)) > 1]
    signs = len(strange) + sum(each in _FOREIGN for each in plain)
    return signs > max(len(plain) / 2, len(words) / 3) and (signs > 1 or len(words) == 2)
