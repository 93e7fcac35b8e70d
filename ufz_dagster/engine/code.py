"""A hash of the code that a step runs, so that no release leaves an old result looking fresh.

It covers the step's own function, the helpers and values that it names, and every module of
`ufz_core` that those lead to, with the tables and models that such a module has packaged beside it.
"""

import hashlib
import inspect
import json
import re
import sys
from collections.abc import Callable, Iterator
from dataclasses import is_dataclass
from functools import cache, partial
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import ufz_core
from ufz_dagster.warehouse.archive import History

CORE = Path(ufz_core.__file__).parent
# These reach a result only through the settings and columns that a step declares.
_DECLARED = {CORE / "city.py", CORE / "settings.py", CORE / "tables.py"}
_IMPORT = re.compile(r"^ *from (ufz_core[\w.]*) import (\([^)]*\)|.*)", re.MULTILINE)
_PACKAGED = re.compile(r"resources\.files\(|PackageLoader\(")


def code_hash(function: Callable[..., Any]) -> str:
    texts, files = reach(function)
    parts = [*texts, *(f"{file.relative_to(CORE).as_posix()} {_digest(file)}" for file in files)]
    return hashlib.sha256("\n".join(parts).encode()).hexdigest()[:16]


def reach(function: Callable[..., Any]) -> tuple[list[str], list[Path]]:
    """The source text outside `ufz_core`, and the files in it, on which a function depends."""
    texts: list[str] = []
    files: set[Path] = set()
    named: list[Any] = [function]
    for thing in named:  # it grows as functions name others
        module = thing.__name__ if isinstance(thing, ModuleType) else _home(thing)
        if module.startswith("ufz_core"):
            files |= _with_imports(module)
        elif isinstance(thing, partial):
            named += [thing.func, thing.args, thing.keywords]
        elif _is_helper(thing, function):
            is_function = isinstance(thing, FunctionType)
            texts.append(source := inspect.getsource(thing if is_function else sys.modules[module]))
            files.update(*map(_with_imports, _imports(source)))
            news = _named_by(thing) if is_function else ()
            named += [new for new in news if not any(new is old for old in named)]
        if _is_value(thing):
            texts.append(json.dumps(thing, default=_spelled, skipkeys=True))
    return texts, sorted(files)


def _home(thing: Any) -> str:
    return getattr(thing, "__module__", None) or ""


def _is_helper(thing: Any, step: Callable[..., Any]) -> bool:
    """Whether it is code in the step's own folder, or the archive, as against a library."""
    if not isinstance(thing, FunctionType | type | ModuleType):
        return False
    file = getattr(inspect.getmodule(thing), "__file__", None)
    return thing is History or bool(
        file and Path(file).parent == Path(inspect.getfile(step)).parent
    )


def _is_value(thing: Any) -> bool:
    plain = (str, int, float, tuple, list, dict, set, frozenset, range)
    return isinstance(thing, plain) or (is_dataclass(thing) and not isinstance(thing, type))


def _spelled(value: Any) -> Any:
    """The same text in every process, so neither an address nor the order of a set."""
    if isinstance(value, set | frozenset):
        return sorted(map(repr, value))
    return re.sub(r" at 0x\w+", "", repr(value))


def _named_by(function: FunctionType) -> Iterator[Any]:
    yield from function.__annotations__.values()
    yield from (cell.cell_contents for cell in function.__closure__ or ())
    yield from (
        function.__globals__[n] for n in _names(function.__code__) if n in function.__globals__
    )


def _names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for inner in code.co_consts:
        yield from _names(inner) if isinstance(inner, CodeType) else ()


def _imports(source: str) -> list[str]:
    """`from a import b` needs the module `a.b` if there is one, and otherwise `a`."""
    return [
        f"{package}.{name}" if _file_of(f"{package}.{name}") else package
        for package, names in _IMPORT.findall(source)
        for name in re.findall(r"(?<!as )\b(?!as\b)\w+", names)
    ]


@cache
def _file_of(module: str) -> Path | None:
    path = CORE.parent.joinpath(*module.split("."))
    candidates = (path.with_suffix(".py"), path / "__init__.py")
    # By the listing, since some file systems would take a class `City` for the module `city`.
    return next((file for file in candidates if file in _core_files()), None)


@cache
def _core_files() -> frozenset[Path]:
    files = (file for file in CORE.rglob("*.*") if "__pycache__" not in file.parts)
    return frozenset(file for file in files if not file.name.startswith("."))


@cache
def _with_imports(module: str) -> frozenset[Path]:
    files: set[Path] = set()
    waiting = [module]
    while waiting:
        if (file := _file_of(waiting.pop())) and file not in files | _DECLARED:
            imported, packaged = _needs(file)
            files |= {file, *packaged}
            waiting += imported
    return frozenset(files)


@cache
def _needs(file: Path) -> tuple[set[str], list[Path]]:
    """The modules that a module imports, and the data files beside it if it reads any."""
    source = file.read_text(encoding="utf-8")
    beside = (other for other in _core_files() if other.is_relative_to(file.parent))
    packaged = (
        [other for other in beside if other.suffix != ".py"] if _PACKAGED.search(source) else []
    )
    return set(_imports(source)), packaged


@cache
def _digest(file: Path) -> str:
    return hashlib.sha256(file.read_bytes().replace(b"\r\n", b"\n")).hexdigest()
