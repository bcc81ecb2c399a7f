"""Whether a system is the one whose predictions a run holds."""

from urqa.scoring import portable_settings
from urqa_model.evaluation.fingerprint import Fingerprint, fingerprint, first_hash, remember
from urqa_model.evaluation.systems import FunctionReader
from urqa_model.readers.base import Reader

_ELSEWHERE = "Choose another --out, or delete that folder"


class Identity:
    """A system's `settings`, and its `code`: a hash of what decides its predictions beyond them.

    A system that states a version, and each of urqa's own readers, is taken at its word.
    """

    def __init__(self, reader: Reader) -> None:
        self._reader = reader
        self._is_function = isinstance(reader, FunctionReader)
        self._system = reader.function if isinstance(reader, FunctionReader) else reader
        self.settings = portable_settings(reader.settings())
        self._now = self._fingerprint()
        self.code = first_hash(self._system, self._now)

    def has_predicted(self) -> None:
        remember(self._system, self._fingerprint(), self.code)

    def difference(self, settings: dict[str, str], code: str | None) -> str | None:
        """Why a run that was stored with these is not known to be this system's, and what to do. None if it is."""
        old, new = portable_settings(settings), dict(self.settings)
        if self._is_function:
            # Runs of urqa 0.1.0 have a function's code only among the settings.
            in_settings, _ = old.pop("code", None), new.pop("code", None)
            code = code or in_settings
        adopted = "version" not in old and code is not None and new.get("version") == code
        for name in new | old:
            if old.get(name) != new.get(name) and not (adopted and name == "version"):
                return f"with other settings ({name} was {old.get(name)}, and is {new.get(name)}). {_ELSEWHERE}."
        # Of a Reader, urqa 0.1.0 stored only the settings.
        if adopted or (code is None and not self._is_function):
            return None
        if self._now.unseen:
            problem = f"that may be another system's: this one uses {self._now.unseen}, which urqa cannot compare"
        elif code != self.code:
            problem = f"of a system with other code or values (code was {code}, and is {self.code})"
        else:
            return None
        return f"{problem}. {_ELSEWHERE}.{self._way_to_resume(code)}"

    def _way_to_resume(self, code: str | None) -> str:
        if code is None or "version" in self.settings or _is_bundled(self._reader):
            return ""
        if self._is_function:
            return f" If it is the same system, evaluate urqa_model.FunctionReader(function, version={code!r})."
        return f' If it is the same system, add "version": "{code}" to its settings().'

    def _fingerprint(self) -> Fingerprint:
        reader = self._reader
        if isinstance(reader, FunctionReader) and reader.version is None:
            return fingerprint(reader.function)
        if "version" in self.settings or _is_bundled(reader):
            return Fingerprint(vars(type(reader)).get("stands_for", type(reader).__name__), None)
        return fingerprint((type(reader), reader, vars(reader)), declared=True)


def _is_bundled(reader: Reader) -> bool:
    return type(reader).__module__.startswith("urqa_model.readers.")
