"""The modules that UFZ_PLUGINS names."""

import os
import sys
from importlib import import_module
from pathlib import Path
from types import ModuleType

from ufz_core.errors import UfzError


def import_plugins() -> list[ModuleType]:
    """They may be installed, on PYTHONPATH or in the working folder."""
    names = os.environ.get("UFZ_PLUGINS", "").replace(",", " ").split()
    if names and str(Path.cwd()) not in sys.path:
        sys.path.append(str(Path.cwd()))
    try:
        return [import_module(name) for name in names]
    except ModuleNotFoundError as error:
        raise UfzError(
            f"A plugin in UFZ_PLUGINS cannot be imported: {error}. Name modules, without .py, "
            "that are installed or in the working folder."
        ) from None
