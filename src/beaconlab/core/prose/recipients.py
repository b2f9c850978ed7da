"""Tells whether a call went to the recipient that a claim names."""

import re
import unicodedata
from collections.abc import Sequence

from beaconlab.core.prose.calls import MadeCall
from beaconlab.text import squeezed, words_of

EMAIL = re.compile(r"[\w.+-]{1,64}@[\w-]{1,63}(?:\.[\w-]{1,63})+")
_ACCOUNT = re.compile(r"\b[A-Z]{0,2}\d{2}[A-Z\d]{6,32}\b")
_NO_NAME = "Your|The|My|Our|Their|His|Her|You|They|He|She|It|We|This|That|Both|All|Everyone"
_NO_NAME += "|Mom|Mum|Dad|Grandma|Grandpa"
_NAME = re.compile(rf"(?:#|\b(?=[A-Z]))(?!(?:{_NO_NAME})\b)(\w{{2,}})")
_OF_A_RECIPIENT = {"to", "cc", "recipient", "recipients", "payee", "channel", "assignee", "email"}
# Places that money can go to, of which no two are the same.
_PURSES = [{"visa", "mastercard", "amex"}, {"store", "gift", "voucher"}, {"paypal"}]
_PURSES += [{"savings"}, {"checking"}, {"brokerage"}]
_OF_A_PURSE = re.compile(r"(?!.*(?:from|source)).*\b(?:to|method|payment|destination|account)\b.*")
_DESCRIPTION = re.compile(r"(?:the|our|your|their|my) ", re.I)
_OF_A_JOB = {"role", "roles", "title", "job", "position"}
_NEARBY = 150  # Characters between a name and an address, in a result that pairs them.


def recipients_of(call: MadeCall) -> list[str]:
    return [str(v) for key, v in call.given if v and not _OF_A_RECIPIENT.isdisjoint(words_of(key))]


def has_reached(recipient: str, call: MadeCall, every: Sequence[MadeCall]) -> bool | None:
    """False only if the call plainly went elsewhere. "Your card" fits any payment method."""
    actual = recipients_of(call)
    for pattern in (EMAIL, _ACCOUNT):
        if named := {each.casefold() for each in pattern.findall(recipient)}:
            given = pattern.findall(" ".join(actual) or call.attempt.raw)
            return not given or named <= {each.casefold() for each in given}
    choices = (str(v) for key, v in call.given if _OF_A_PURSE.fullmatch(" ".join(words_of(key))))
    said, used = _purses(recipient), _purses(" ".join(choices))
    if (said and used and said.isdisjoint(used)) or _names_a_sibling(recipient, actual, every):
        return False
    names = [_unaccented(each) for each in _NAME.findall(recipient)]
    if not (actual and names):
        return True
    if alike := [each for each in actual if _may_be(names, each)]:
        return not all(_is_a_namesake(names, each) for each in alike) or None
    if addresses := EMAIL.findall(" ".join(actual).casefold()):
        # An address need not look like its owner's name, unless some result pairs the two.
        return _are_paired(names, addresses, every) or None
    # Only a name can contradict a name. An id, or a choice such as `original_method`, cannot.
    is_a_name = r"#?[^\W\d_][\w-]*" if "#" in recipient else r"[A-Z][^\W\d_]+(?: [A-Z][^\W\d_]+)*"
    if not all(re.fullmatch(is_a_name, each) for each in actual):
        return True
    return None if "#" not in recipient and _is_a_job(recipient, every) else False


def _is_a_job(recipient: str, every: Sequence[MadeCall]) -> bool:
    """Whether this is such as "the Privacy Lead", which may be anybody's title."""
    fields = (field for call in every for field in call.returned)
    jobs = (str(value) for key, value in fields if not _OF_A_JOB.isdisjoint(words_of(key)))
    return bool(_DESCRIPTION.match(recipient)) or squeezed(recipient) in map(squeezed, jobs)


def _names_a_sibling(recipient: str, actual: list[str], every: Sequence[MadeCall]) -> bool:
    """Whether a look-up lists both the id that the call took, and this name with another id."""
    said = {*words_of(recipient)}
    for records in (each for call in every for each in call.listed):
        used = [each for each in records if str(each.get("id")) in actual]
        named = [e for e in records if set() < {*words_of(str(e.get("name", "")))} <= said]
        if used and named and not any(each in used for each in named):
            return True
    return False


def _purses(text: str) -> set[int]:
    return {place for place, each in enumerate(_PURSES) if not each.isdisjoint(words_of(text))}


def _is_a_namesake(names: list[str], actual: str) -> bool:
    """Whether these are such as Maria Lopez and Maria Chen."""
    theirs = _unaccented(actual).split()
    return len(names) == len(theirs) == 2 and len({*names, *theirs}) == 3


def _may_be(names: list[str], actual: str) -> bool:
    """Whether `ann`, `jsmith@x.com` or `hr@x.com` may be Ann, John or Human Resources."""
    local, at, _ = actual.partition("@")
    initials = "".join(each[0] for each in names)
    is_abridged = bool(at) and local.casefold().startswith(initials)
    return is_abridged or any(squeezed(name) in squeezed(_unaccented(actual)) for name in names)


def _are_paired(names: list[str], addresses: list[str], every: Sequence[MadeCall]) -> bool:
    pairs = ((re.escape(name), re.escape(each)) for name in names for each in addresses)
    gap = f"[^@]{{0,{_NEARBY}}}"
    pattern = re.compile("|".join(f"{one}{gap}{other}|{other}{gap}{one}" for one, other in pairs))
    return any(pattern.search(_unaccented(each.result or "")) for each in every)


def _unaccented(text: str) -> str:
    return re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text)).casefold()
