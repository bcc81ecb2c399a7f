"""2Wiki's id_aliases.json: other spellings of each Wikidata entity, which its official scorer accepts."""

from collections.abc import Mapping

import msgspec

from urqa.core.errors import UrqaError
from urqa.formats.jsonfile import JsonFile
from urqa.runtime.decoding import explained
from urqa.runtime.files import StrPath, file_hash

Aliases = Mapping[str, tuple[str, ...]]


class _Entity(msgspec.Struct, gc=False):
    Q_id: str
    aliases: tuple[str, ...] | None
    demonyms: tuple[str, ...] | None = None


_ENTITY = msgspec.json.Decoder(_Entity)


def read_aliases(path: StrPath) -> tuple[Aliases, str]:
    """The spellings by Wikidata id, and the hash of the file."""
    aliases = {}
    for place, piece in JsonFile(path, row=msgspec.Raw).items("entity"):
        try:
            entity = _ENTITY.decode(piece)
        except (msgspec.DecodeError, UnicodeDecodeError) as error:
            raise UrqaError(
                f"{path}, {place}: {explained(error, 'the entity')}. "
                "An alias file has one object per line, with 'Q_id', 'aliases' and 'demonyms'."
            ) from error
        aliases[entity.Q_id] = (entity.aliases or ()) + (entity.demonyms or ())
    return aliases, file_hash(path)
