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

ASSUMED_MEMORY = 16 * 2**30  # Bytes, on systems without `os.sysconf`.
_MODEL_FILES = (".safetensors", ".bin", ".json", ".jinja", ".model", ".txt")


class LoadedModel(NamedTuple):
    tokenizer: PreTrainedTokenizerFast
    model: PreTrainedModel
    processor: ProcessorMixin | None  # Only for a vision model.


@dataclass(frozen=True)
class Checkpoint:
    name: str
    revision: str | None  # The hub commit. A folder has none.
    context: int | None
    device: torch.device
    dtype: torch.dtype
    has_vision: bool

    @classmethod
    def find(cls, name: str) -> "Checkpoint":
        """Locate the model and read its configuration, without loading the weights."""
        transformers.logging.set_verbosity(logging.ERROR)
        try:
            revision = extract_commit_hash(cached_file(name, "config.json"), None)
            config = AutoConfig.from_pretrained(name, revision=revision, trust_remote_code=False)
        except (OSError, ValueError) as error:
            raise InputError(
                f"Cannot open the local model {name!r}: {first_line(error)}. Give a model folder, "
                "or a Hugging Face id such as HuggingFaceTB/SmolLM2-360M-Instruct."
            ) from error
        has_vision = type(config) in transformers.MODEL_FOR_IMAGE_TEXT_TO_TEXT_MAPPING
        if not has_vision and type(config) not in transformers.MODEL_FOR_CAUSAL_LM_MAPPING:
            raise InputError(f"The local model {name!r} does not write text. Give a chat model.")
        context = getattr(config.get_text_config(), "max_position_embeddings", None)
        device = torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")
        revision = None if Path(name).is_dir() else revision
        return cls(name, revision, context, device, _dtype(device), has_vision)

    def files(self) -> dict[str, str]:
        """Hashes that identify a model in a folder, which has no revision and may be retrained."""
        hashes = {}
        for path in sorted(Path(self.name).iterdir()):
            if path.suffix in _MODEL_FILES and path.is_file():
                with path.open("rb") as file:
                    hashes[path.name] = file_digest(file, "sha256").hexdigest()[:16]
        return hashes

    def load(self) -> LoadedModel:
        source = {"revision": self.revision, "trust_remote_code": False}
        try:
            tokenizer = AutoTokenizer.from_pretrained(self.name, **source)
            processor = None
            if self.has_vision:
                processor = AutoProcessor.from_pretrained(self.name, **source)  # type: ignore[no-untyped-call]
                tokenizer.chat_template = processor.chat_template or tokenizer.chat_template
            if not (isinstance(tokenizer, PreTrainedTokenizerFast) and tokenizer.chat_template):
                raise CallFailed(
                    "incompatible",
                    f"The local model {self.name!r} lacks a chat template or a fast tokenizer. "
                    "Give an instruction-tuned model.",
                )
            kind = AutoModelForImageTextToText if self.has_vision else AutoModelForCausalLM
            model = kind.from_pretrained(self.name, dtype=self.dtype, **source)
        except (OSError, ValueError, ImportError) as error:
            message = f"Cannot load the local model {self.name!r}: {first_line(error)}."
            raise CallFailed("unavailable", message) from error
        return LoadedModel(tokenizer, model.to(self.device), processor)

    def cache_budget(self) -> int:
        """The bytes that the prefix cache may use. Call it after the weights are loaded."""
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
