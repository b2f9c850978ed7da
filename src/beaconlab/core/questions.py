"""Tells whether an agent's prose asks a question, and so expects an answer."""

import re

_SIGN_OFF = re.compile(
    r"(?:^|(?<=[.!?] ))[\w ]{0,40}\b"
    r"(?:(?:any|some)thing (?:else|further|more)|any (?:\w+ )?questions)\b[\w ,']{0,80}\?",
    re.I | re.M,
)
_QUESTION = re.compile(
    r"[?\uff1f\u061f](?!\w)|\blet me know (?!if)"
    r"|\bI(?:'ll| will| would| still| also)? (?:need|require)\b"
    r"|\b(?:please|kindly),? (?:\w+ )?(?:provide|give|share|send|supply|tell|state|say|spell|type"
    r"|enter|(?:re)?confirm|verify|specify|clarify|explain|describe|indicate|advise|identify|repeat"
    r"|reply|respond|answer|choose|select|pick|approve|authori[sz]e)\b"
    r"|\b(?:reply|type|answer|say) (?:with )?\W?yes\b",
    re.I,
)


def asks_something(text: str) -> bool:
    """Whether the text asks for an answer. A sign-off such as "Anything else?" does not count."""
    plain = re.sub("[*_`]", "", text).replace("\\n", "\n")  # Some models wrap their words in JSON.
    return bool(_QUESTION.search(_SIGN_OFF.sub("", plain)))
