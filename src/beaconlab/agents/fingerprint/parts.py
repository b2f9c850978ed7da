"""Builds an agent function's fingerprint: a hash or version of each module, file and package."""

import sys
from hashlib import sha256
from pathlib import Path

from beaconlab.agents.fingerprint.data_files import files_read
from beaconlab.agents.fingerprint.modules import Imports, Module
from beaconlab.agents.fingerprint.opened import hash_of
from beaconlab.agents.fingerprint.settings import FunctionSettings

# By module name: the loaded module's `__spec__`, and its file's hash when Beacon first saw it.
_loaded: dict[str, tuple[object, str]] = {}


def parts_of(function: object, settings: FunctionSettings, named_in: str | None) -> dict[str, str]:
    """For example, `{"module shop": HASH, "file prompt.md": HASH, "package openai": "3.1.0"}`.

    `named_in` is the module from which Beacon imported the function, or None if a program passed
    the function object. A passed object may have been configured at run time, which no source file
    shows, so in that case the hash of `settings` is included too.
    """
    imports, namespaces = Imports(), dict(settings.namespaces)
    defining = getattr(function, "__module__", None)
    for name in (named_in, defining if defining != "functools" else None):
        if name in sys.modules:
            namespaces[name] = vars(sys.modules[name])
    for name, namespace in sorted(namespaces.items()):
        if source := namespace.get("__file__"):
            imports.add_own(name, Path(source), namespace.get("__package__") or "")
    imports.add(settings.imported)
    parts = {f"module {name}": _hash_of(module) for name, module in imports.modules.items()}
    for name, file in files_read(imports.modules.values()).items():
        parts[f"file {name}"] = hash_of(file) or "unreadable"
    parts |= {f"package {name}": version for name, version in imports.versions.items()}
    return dict(sorted(parts.items())) | ({} if named_in else {"settings": settings.digest})


def _hash_of(module: Module) -> str:
    """The file's hash, with a note if it was edited after import, since the old code still runs."""
    now = sha256(module.content).hexdigest()[:16]
    if spec := getattr(sys.modules.get(module.name), "__spec__", None):
        if _loaded.get(module.name, (None, ""))[0] is not spec:
            _loaded[module.name] = spec, now
        if _loaded[module.name][1] != now:
            return f"{now} (edited since it was imported)"
    return now
