"""A hash of a Python object and of all that it uses: code, arguments, defaults, closures, state and globals.

Only the hash leaves this module, never a value, since a value may be a key.
"""

import copyreg
import dis
import inspect
import sys
import sysconfig
import warnings
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache, cached_property
from pathlib import Path
from types import CodeType, FunctionType, MappingProxyType, MethodType, ModuleType
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

from urqa.runtime import Digest

_MOST_VALUES = 1_000_000

# Libraries whose results depend on their arguments alone, so that a name says what they do. Any other may read a
# file, the environment, a server or a model's weights.
_SELF_CONTAINED = frozenset(
    "abc argparse bisect builtins collections contextlib copy copyreg dataclasses datetime decimal difflib enum "  # noqa: SIM905
    "fractions functools hashlib heapq itertools json logging math msgspec operator random re reprlib statistics "
    "string textwrap time types typing unicodedata warnings urqa.core.seeded urqa.core.errors "
    "urqa.core.prediction urqa.core.record urqa.datasets.metrics urqa.text.tokens urqa_model.readers.base".split()
)
_REACH_OUTSIDE = frozenset({"__import__", "eval", "exec", "globals", "input", "open"})
_PLAIN = frozenset({type(None), type(...), bool, int, float, complex, str, bytes, bytearray, range})


class Fingerprint(NamedTuple):
    hash: str
    # What could not be looked into, in words. If there is such a thing, equal hashes prove nothing.
    unseen: str | None


def fingerprint(value: object, *, declared: bool = False) -> Fingerprint:
    """`declared` is for an object whose settings answer for its files, servers and models. Their types then do."""
    walk, unseen = _Walk(declared), None
    try:
        walk.add(value)
    except _Unseen as error:
        unseen = str(error)
    except RecursionError:
        unseen = "values that are nested too deeply to compare"
    return Fingerprint(str(walk.digest)[:12], unseen)


# For each system that ran in this process: the fingerprint that it ended with, and the hash that it started with.
_RAN: WeakKeyDictionary[object, tuple[Fingerprint, str]] = WeakKeyDictionary()


def remember(system: object, ended_as: Fingerprint, started_as: str) -> None:
    """What a system changes in itself by predicting, such as a cache or a counter, does not make it another one."""
    with suppress(TypeError):
        _RAN[_owner(system)] = ended_as, started_as


def first_hash(system: object, now: Fingerprint) -> str:
    """The hash that a system started with, if it is still as predicting left it, and otherwise its present one."""
    with suppress(KeyError, TypeError):
        ended_as, started_as = _RAN[_owner(system)]
        if ended_as == now:
            return started_as
    return now.hash


def _owner(system: object) -> object:
    """A bound method is a new object each time, so its instance stands for it."""
    return getattr(system, "__self__", system)


class _Unseen(Exception):
    pass


class _Walk:
    def __init__(self, declared: bool) -> None:
        self.digest = Digest()
        self._declared = declared
        self._count = 0
        # By id. Holding the object keeps its id from being used again.
        self._met: dict[int, tuple[int, object]] = {}

    def add(self, value: Any) -> None:
        self._count += 1
        if self._count > _MOST_VALUES:
            raise _Unseen(f"more than {_MOST_VALUES:,} values")
        kind = type(value)
        if kind in _PLAIN:
            self._write(f"{hex(value) if kind is int else repr(value)},")
        elif kind is tuple:
            self._group("tuple", value)
        elif kind in (set, frozenset):
            self._group("set", sorted(map(self._apart, value)))
        elif id(value) in self._met:
            self._write(f"again {self._met[id(value)][0]},")
        else:
            self._met[id(value)] = len(self._met), value
            self._object(value, kind)

    def _write(self, text: str) -> None:
        self.digest.update(text.encode(errors="backslashreplace"))

    def _group(self, label: str, values: Iterable[object]) -> None:
        self._write(f"{label}(")
        for value in values:
            self.add(value)
        self._write(")")

    def _apart(self, value: object) -> str:
        """The hash of a set's member, which must not depend on the members before it."""
        digest, met, self.digest = self.digest, len(self._met), Digest()
        try:
            self.add(value)
            return str(self.digest)
        finally:
            self.digest = digest
            while len(self._met) > met:
                self._met.popitem()

    def _object(self, value: Any, kind: type) -> None:
        if kind is list:
            self._group("list", value)
        elif kind in (dict, MappingProxyType):
            self._group("dict", (part for pair in list(value.items()) for part in pair))
        elif kind is FunctionType:
            self._function(value)
        elif kind is MethodType:
            self._group("method", (value.__func__, value.__self__))
        elif kind in (staticmethod, classmethod):
            self._group(kind.__name__, [value.__func__])
        elif kind is property:
            self._group("property", (value.fget, value.fset))
        elif kind is cached_property:
            self._group("property", [value.func])
        elif issubclass(kind, ModuleType):
            self._named(value.__name__)
        elif issubclass(kind, type):
            self._class(value)
        elif kind.__module__ == "numpy" and hasattr(value, "tobytes") and hasattr(value, "dtype"):
            content = value.tolist() if value.dtype.hasobject else str(Digest(value.tobytes()))
            self._group("array", (str(value.dtype), value.shape, content))
        elif issubclass(kind, Path) and self._declared:
            self._group("path", [str(value)])
        elif _is_library(kind.__module__) and not _is_self_contained(kind.__module__):
            self._opaque(f"a {kind.__module__}.{kind.__qualname__}")
        else:
            self._instance(value, kind)

    def _function(self, function: FunctionType) -> None:
        """A function that takes one argument and uses nothing else is hashed as urqa 0.1.0 did, so its runs resume."""
        code = function.__code__
        closure = {}
        for name, cell in zip(code.co_freevars, function.__closure__ or (), strict=True):
            try:
                closure[name] = cell.cell_contents
            except ValueError:
                closure[name] = "unset"
        # `wraps` changes `__module__`, but not the globals.
        module = function.__globals__.get("__name__", "")
        if _is_library(module):
            self._named(module, code.co_qualname)
            # A library's decorator holds the user's function here.
            uses: list[object] = list(closure.values())
        else:
            self._write(_spelt(code))
            uses = list(self._uses(code, closure, function.__globals__))
            if code.co_argcount + code.co_kwonlyargcount > 1 or code.co_flags & inspect.CO_VARARGS:
                uses += [code.co_varnames, code.co_argcount, code.co_kwonlyargcount]
        uses += [part for part in (function.__defaults__, function.__kwdefaults__, vars(function)) if part]
        if uses:
            self._group("uses", uses)

    def _uses(self, code: CodeType, closure: dict[str, Any], globals: dict[str, Any]) -> Iterator[object]:
        """The outside values that `code` names. Of a module, only the attributes that it names count."""
        steps = [step for step in dis.get_instructions(code) if step.opname != "EXTENDED_ARG"]
        for at, step in enumerate(steps):
            name = step.argval
            if step.opname == "IMPORT_NAME":
                self._named(name)
            if not (step.opname.startswith("LOAD_") and step.opname.endswith(("GLOBAL", "GLOBALS", "NAME", "DEREF"))):
                continue
            scope = closure if step.opname.endswith("DEREF") else globals
            if name in scope:
                value = scope[name]
                for following in steps[at + 1 :]:
                    if not isinstance(value, ModuleType) or following.opname not in ("LOAD_ATTR", "LOAD_METHOD"):
                        break
                    value = getattr(value, following.argval, "unset")
                yield value
            elif scope is globals and name in _REACH_OUTSIDE:
                self._opaque(f"{name}()")
        for constant in code.co_consts:
            if isinstance(constant, CodeType):
                yield from self._uses(constant, closure, globals)

    def _class(self, kind: type) -> None:
        if _is_library(kind.__module__):
            self._named(kind.__module__, kind.__qualname__)
            return
        members = [
            (name, member)
            for name, member in vars(kind).items()
            # Python and its libraries keep their own notes on a class under such names.
            if name != "_abc_impl" and (not name.startswith("__") or callable(member))
        ]
        self._group("class", (kind.__name__, kind.__bases__, *members))

    def _instance(self, value: Any, kind: type) -> None:
        """What pickle would store of it."""
        try:
            with warnings.catch_warnings(action="ignore"):
                reduce = copyreg.dispatch_table.get(kind)
                parts: Any = reduce(value) if reduce else value.__reduce_ex__(4)
        # Any object may refuse, and in any way.
        except Exception:
            self._group("object", (kind, getattr(value, "__dict__", None)))
            self._opaque(f"a {kind.__qualname__}")
            return
        if not isinstance(parts, str):
            # The last two are iterators over a list's and a dict's items.
            items = (list(part or ()) for part in parts[3:5])
            self._group("object", (kind, *parts[:3], *items, getattr(value, "__dict__", None)))
        elif hasattr(value, "__wrapped__"):
            self._group("wrapped", (kind, value.__wrapped__))
        else:
            self._named(getattr(value, "__module__", None) or kind.__module__, parts)

    def _named(self, module: str, name: str = "") -> None:
        """Something that is known only by its name."""
        full = f"{module}.{name}".rstrip(".")
        if _is_self_contained(module) and name not in _REACH_OUTSIDE:
            self._write(f"{full},")
        else:
            self._opaque(full)

    def _opaque(self, what: str) -> None:
        self._write(f"{what},")
        if not self._declared:
            raise _Unseen(what)


def _spelt(constant: object) -> str:
    """Compiled code as text that holds no address, line number or set order. Unlike source, a prompt has it too."""
    if isinstance(constant, CodeType):
        spelt = repr((constant.co_code, constant.co_names, list(map(_spelt, constant.co_consts))))
        return spelt + constant.co_exceptiontable.hex()
    return repr(sorted(map(_spelt, constant)) if isinstance(constant, frozenset) else constant)


def _is_self_contained(module: str) -> bool:
    return _is_library(module) and not _SELF_CONTAINED.isdisjoint((module, module.partition(".")[0].lstrip("_")))


@cache
def _is_library(module: str) -> bool:
    """Whether a module is urqa's, Python's or an installed one, as against the user's own code."""
    top = module.partition(".")[0]
    file = getattr(sys.modules.get(module), "__file__", None)
    if top in ("urqa", "urqa_model") or top == "__main__" or not file:
        return top in ("urqa", "urqa_model") or top in sys.stdlib_module_names
    path = Path(file).resolve()
    installed = not {"site-packages", "dist-packages"}.isdisjoint(path.parts)
    return installed or path.is_relative_to(Path(sysconfig.get_path("stdlib")).resolve())
