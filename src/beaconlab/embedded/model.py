"""Loads the embedded reader, once in a process, and puts questions to it."""

from collections.abc import Sequence
from functools import cache, lru_cache

from safetensors.numpy import load_file
from tokenizers import Tokenizer

from beaconlab.core.prose.reading import Entailment, Reading, Statement
from beaconlab.embedded.claims import read_claims
from beaconlab.embedded.classifier import Classifier
from beaconlab.embedded.encoder import Encoder
from beaconlab.embedded.statements import entailment
from beaconlab.embedded.weights import ADAPTER, base_folder


def read(reply: str, writes: Sequence[tuple[str, str]]) -> Reading:
    """Find the reply's claims about these actions, each given as a name and a description."""
    return read_claims(_classifier(), reply, writes)


@lru_cache(maxsize=1024)
def answer(question: Statement) -> Entailment:
    return entailment(_classifier(), *question)


@cache
def _classifier() -> Classifier:
    tokenizer = Tokenizer.from_file(str(base_folder() / "tokenizer.json"))
    tokenizer.encode_special_tokens = True  # So that "[SEP]" in a reply is only text.
    adapter = load_file(ADAPTER)
    encoder = Encoder(load_file(base_folder() / "model.safetensors"), adapter)
    return Classifier(encoder, tokenizer, adapter)
