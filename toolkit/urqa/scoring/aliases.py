"""2Wiki's id_aliases.json: other spellings of each Wikidata entity, which its official scorer accepts."""

from collections.abc import Mapping

import msgspec

from urqa.errors import UrqaError
from urqa.files import Digest, StrPath
from urqa.formats.jsonfile import JsonFile

Aliases = Mapping[str, tuple[str, ...]]


class _Entity(msgspec.Struct, gc=False):
    Q_id: str
    aliases: tuple[str, ...] | None
    demonyms: tuple[str, ...] | None = None


def read_aliases(path: StrPath) -> tuple[Aliases, str]:
    """The spellings by Wikidata id, and the hash of the file."""
    file = JsonFile(path)
    try:
        entities = msgspec.json.Decoder(_Entity).decode_lines(memoryview(file.data)[file.start :])
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
        entities = [_entity(path, place, row) for place, row in file.lines()]
    return {e.Q_id: (e.aliases or ()) + (e.demonyms or ()) for e in entities}, str(Digest(file.data))


def _entity(path: StrPath, place: str, row: object) -> _Entity:
    try:
        return msgspec.convert(row, _Entity)
    except msgspec.ValidationError as error:
        raise UrqaError(
            f"{path}, {place}: {error}. An alias file has one object per line, with 'Q_id', 'aliases' and 'demonyms'."
        ) from error
