"""Names each part of an agent function, with a hash or a version that changes with it."""

import sys
from collections.abc import Mapping
from hashlib import sha256
from pathlib import Path
from typing import Any

from beaconlab.agents.fingerprint.data_files import files_read
from beaconlab.agents.fingerprint.modules import Imports, Module
from beaconlab.agents.fingerprint.opened import hash_of
from beaconlab.agents.fingerprint.settings import Settings

# By module name: the import that is in memory, and the hash that its file had when first seen.
_loaded: dict[str, tuple[object, str]] = {}


def parts_of(function: object, settings: Settings, named_in: str | None) -> dict[str, str]:
    """Such as `{"module shop.tools": HASH, "file prompt.md": HASH, "package openai": "3.1.0"}`.

    `named_in` is the module from which Beacon imported the function. Its source then shows how
    the function was set up. A function that a program hands over has `settings` instead.
    """
    imports, namespaces = Imports(), dict(settings.namespaces)
    defining = getattr(function, "__module__", None)
    for name in (named_in, defining if defining != "functools" else None):
        if name in sys.modules:
            namespaces[name] = vars(sys.modules[name])
    for name, namespace in sorted(namespaces.items()):
        _add_namespace(imports, name, namespace)
    imports.add(settings.imported)
    parts = {f"module {name}": _hash_of(module) for name, module in imports.modules.items()}
    for name, file in files_read(imports.modules.values()).items():
        parts[f"file {name}"] = hash_of(file) or "unreadable"
    parts |= {f"package {name}": version for name, version in imports.versions.items()}
    return dict(sorted(parts.items())) | ({} if named_in else {"settings": settings.digest})


def _add_namespace(imports: Imports, name: str, namespace: Mapping[str, Any]) -> None:
    if file := namespace.get("__file__"):
        imports.add_own(name, Path(file), namespace.get("__package__") or "")


def _hash_of(module: Module) -> str:
    """A module that was edited and not reloaded is neither its old version nor its new one."""
    now = sha256(module.content).hexdigest()[:16]
    if spec := getattr(sys.modules.get(module.name), "__spec__", None):
        if _loaded.get(module.name, (None, ""))[0] is not spec:
            _loaded[module.name] = spec, now
        if _loaded[module.name][1] != now:
            return f"{now} (edited since it was imported)"
    return now
