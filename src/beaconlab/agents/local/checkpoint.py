"""Finding a model, choosing where it runs, and loading it."""

import logging
import os
from dataclasses import dataclass
from hashlib import file_digest
from pathlib import Path
from typing import NamedTuple

import torch
import transformers
from transformers import (
    AutoConfig,
    AutoModelForCausalLM,
    AutoModelForImageTextToText,
    AutoProcessor,
    AutoTokenizer,
    PreTrainedModel,
    PreTrainedTokenizerFast,
    ProcessorMixin,
)
from transformers.utils.hub import cached_file, extract_commit_hash

from beaconlab.core.agent import CallFailed
from beaconlab.errors import InputError

ASSUMED_MEMORY = 16 * 2**30  # Where the system does not say.
_MODEL_FILES = (".safetensors", ".bin", ".json", ".jinja", ".model", ".txt")


class Loaded(NamedTuple):
    tokenizer: PreTrainedTokenizerFast
    model: PreTrainedModel
    processor: ProcessorMixin | None  # Only for a model that sees.


@dataclass(frozen=True)
class Checkpoint:
    name: str
    revision: str | None  # The hub commit. A folder has none.
    context: int | None
    device: torch.device
    dtype: torch.dtype
    sees: bool

    @classmethod
    def find(cls, name: str) -> "Checkpoint":
        """Reads the configuration only."""
        transformers.logging.set_verbosity(logging.ERROR)
        try:
            revision = extract_commit_hash(cached_file(name, "config.json"), None)
            config = AutoConfig.from_pretrained(name, revision=revision, trust_remote_code=False)
        except (OSError, ValueError) as error:
            raise InputError(
                f"Cannot open the local model {name!r}: {first_line(error)}. Give a model folder, "
                "or a Hugging Face id such as HuggingFaceTB/SmolLM2-360M-Instruct."
            ) from error
        sees = type(config) in transformers.MODEL_FOR_IMAGE_TEXT_TO_TEXT_MAPPING
        if not sees and type(config) not in transformers.MODEL_FOR_CAUSAL_LM_MAPPING:
            raise InputError(f"The local model {name!r} does not write text. Give a chat model.")
        context = getattr(config.get_text_config(), "max_position_embeddings", None)
        device = torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")
        revision = None if Path(name).is_dir() else revision
        return cls(name, revision, context, device, _dtype(device), sees)

    def files(self) -> dict[str, str]:
        """A hash of each file of a model in a folder, which training may write over."""
        hashes = {}
        for path in sorted(Path(self.name).iterdir()):
            if path.suffix in _MODEL_FILES and path.is_file():
                with path.open("rb") as file:
                    hashes[path.name] = file_digest(file, "sha256").hexdigest()[:16]
        return hashes

    def load(self) -> Loaded:
        source = {"revision": self.revision, "trust_remote_code": False}
        try:
            tokenizer = AutoTokenizer.from_pretrained(self.name, **source)
            processor = AutoProcessor.from_pretrained(self.name, **source) if self.sees else None  # type: ignore[no-untyped-call]
            if processor:
                tokenizer.chat_template = processor.chat_template or tokenizer.chat_template
            if not (isinstance(tokenizer, PreTrainedTokenizerFast) and tokenizer.chat_template):
                raise CallFailed(
                    "incompatible",
                    f"The local model {self.name!r} lacks a chat template or a fast tokenizer. "
                    "Give an instruction-tuned model.",
                )
            kind = AutoModelForImageTextToText if self.sees else AutoModelForCausalLM
            model = kind.from_pretrained(self.name, dtype=self.dtype, **source)
        except (OSError, ValueError, ImportError) as error:
            message = f"Cannot load the local model {self.name!r}: {first_line(error)}."
            raise CallFailed("unavailable", message) from error
        return Loaded(tokenizer, model.to(self.device), processor)

    def cache_budget(self) -> int:
        """Bytes for keys and values. Ask once the weights are loaded."""
        if self.device.type == "cuda":
            free, _ = torch.cuda.mem_get_info(self.device)
            return free // 2
        if hasattr(os, "sysconf"):
            return os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") // 3
        return ASSUMED_MEMORY // 3


def first_line(error: Exception) -> str:
    return str(error).strip().partition("\n")[0].rstrip(".") or type(error).__name__


def _dtype(device: torch.device) -> torch.dtype:
    """bfloat16 where the hardware has it. Emulated, it is far slower than float32."""
    if device.type == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    elif device.type == "cpu":
        features = torch.cpu.get_capabilities()
        native = any(features.get(name) for name in ("avx512_bf16", "amx_bf16"))
    else:
        native = False
    return torch.bfloat16 if native else torch.float32
