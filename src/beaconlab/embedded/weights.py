"""Fetches the embedded reader's model, at one fixed commit, and names the reader's revision."""

import hashlib
import os
from collections.abc import Mapping
from functools import cache
from pathlib import Path

from beaconlab.errors import InputError
from beaconlab.notices import notify

BASE = "MoritzLaurer/deberta-v3-base-zeroshot-v2.0"
COMMIT = "8e7e5af5983a0ddb1a5b45a38b129ab69e2258e8"
FOLDER_VARIABLE = "BEACON_READER_FOLDER"
ADAPTER = Path(__file__).parents[1] / "data" / "reader" / "adapter.safetensors"
# Raise this with any change to this package that could change a label.
_VERSION = 3
_HASHES: Mapping[str, str] = {
    "model.safetensors": "6e8f2af78c828dcbd5243aac40fb87430376f0b8a9c288f4993df3ea3558d557",
    "tokenizer.json": "05402ffae6dd382a8491b1d29bfc139bec5d332662e86a026f433ce54c25c202",
}


@cache
def revision() -> str:
    """Changes whenever the reader might label a text differently. This downloads nothing."""
    return hashlib.sha256(f"{_VERSION} {COMMIT}".encode() + ADAPTER.read_bytes()).hexdigest()[:12]


@cache
def base_folder() -> Path:
    """The folder with the model's files, which are downloaded if this machine lacks them."""
    folder = Path(os.environ.get(FOLDER_VARIABLE) or _downloaded())
    for name, expected in _HASHES.items():
        if _hash_of(folder / name) != expected:
            raise InputError(
                f"{folder / name} is missing, or is not the file of {BASE} at commit "
                f"{COMMIT[:12]}, which the embedded reader needs. Download it afresh."
            )
    return folder


def _downloaded() -> Path:
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    names = ["config.json", *_HASHES]
    paths = [try_to_load_from_cache(BASE, name, revision=COMMIT) for name in names]
    if not all(isinstance(each, str) for each in paths):
        notify(f"Downloading the embedded reader, once: {BASE}, 378 MB.")
        try:
            paths = [hf_hub_download(BASE, name, revision=COMMIT) for name in names]
        except Exception as error:  # The hub's client raises those of several libraries.
            raise InputError(
                f"Cannot download the embedded reader, {BASE}: {str(error).splitlines()[0]} "
                f"Try again with a network, or set {FOLDER_VARIABLE} to a folder with its files."
            ) from None
    return Path(str(paths[0])).parent


def _hash_of(path: Path) -> str | None:
    if not path.is_file():
        return None
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
