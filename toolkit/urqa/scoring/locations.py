"""Naming files in a run without an absolute path, which holds on one machine only and tells who made the run."""

import os
import re
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path, PureWindowsPath

from urqa.formats.sources import local_path
from urqa.runtime.files import Digest, StrPath, storable

_ROOT = r"(?:/(?!/)|[A-Za-z]:[\\/]|\\\\)"
# A path within other text has at least two parts, and is no part of a URL.
_INSIDE = re.compile(rf"""(?<![^\s:=+"'(\[,]){_ROOT}[^\s"'|+,/\\]+[/\\][^\s"'|+,)\]]+""")


def gold_name(gold: StrPath) -> str:
    """A dataset's name as it is. A path is given from the current or the home folder, or else by its last part."""
    if not local_path(gold):
        return os.fspath(gold)
    path, here, home = Path(gold).resolve(), Path.cwd().resolve(), _home()
    if path.is_relative_to(here) and here != here.parent and not _names_home(here, path):
        name = path.relative_to(here).as_posix()
    elif home and path.is_relative_to(home):
        return storable(f"~/{path.relative_to(home).as_posix()}")
    else:
        name = path.name
    return storable(name if local_path(name) and not name.startswith("~") else f"./{name}")


def way_to(gold: StrPath, run: Path) -> str | None:
    """The relative path from a run to its gold. None where that would spell out the home folder."""
    path, start = Path(gold).resolve(), run.resolve()
    if local_path(gold) and not _names_home(start, path):
        # On Windows no relative path leads to another drive.
        with suppress(ValueError):
            return storable(Path(os.path.relpath(path, start)).as_posix())
    return None


def find_gold(name: str, way: str | None, run: Path) -> str | None:
    """Where the gold that `gold_name` and `way_to` described is now. Runs of urqa 0.1.0 name it by its full path."""
    if not local_path(name):
        return name
    home = _home()
    named = home / name[2:] if home and name.startswith("~/") else Path(name)
    places = [named] if way is None else [run / way, named]
    return next((str(place.resolve()) for place in places if place.exists()), None)


def portable_settings(settings: Mapping[str, str]) -> dict[str, str]:
    """Each absolute path becomes its last part and a hash of the whole, so that different paths stay different."""

    def short(path: str) -> str:
        return f"{PureWindowsPath(path).name}#{str(Digest(path.encode(errors='replace')))[:8]}"

    return {
        name: short(value) if re.match(_ROOT, value) else _INSIDE.sub(lambda found: short(found[0]), value)
        for name, value in zip(settings, map(str, settings.values()), strict=True)
    }


def portable_message(message: str) -> str:
    """Each path of this machine becomes its last part. Others stay, since they may be a server's routes."""

    def short(found: re.Match[str]) -> str:
        with suppress(OSError):
            if Path(*Path(found[0]).parts[:2]).exists():
                return Path(found[0]).name
        return found[0]

    return _INSIDE.sub(short, message)


def _home() -> Path | None:
    with suppress(RuntimeError):
        home = Path.home().resolve()
        return None if home == home.parent else home
    return None


def _names_home(start: Path, path: Path) -> bool:
    """Whether the way from `start` to `path` enters the home folder, whose name is the user's."""
    home = _home()
    return home is not None and path.is_relative_to(home) and not start.is_relative_to(home)
