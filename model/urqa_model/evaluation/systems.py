"""From whatever names a system to its Reader."""

import sys
from collections.abc import Callable, Iterator, Sequence
from importlib import import_module
from inspect import signature
from pathlib import Path

import msgspec

from urqa import Corpus
from urqa.core import Failure, Prediction, Record, UrqaError, needs_extra
from urqa.runtime import StrPath, explained
from urqa_model.evaluation.fingerprint import fingerprint, first_hash
from urqa_model.nn.checkpoint import checkpoint_kind
from urqa_model.readers.base import Reader
from urqa_model.readers.retrieval import NoReader

# Of a record, or of a record and a corpus.
Function = Callable[..., Prediction | str | Failure]
System = Reader | Function | StrPath | None


def load_reader(
    model: System, *, device: str | None = None, precision: str | None = None, steps: StrPath | None = None
) -> Reader:
    """The reader for a `model` argument of `evaluate`. The options apply to the models that urqa runs itself."""
    options = {"device": device, "precision": precision, "steps": steps}
    if (isinstance(model, Reader) or callable(model) or model == "none") and any(options.values()):
        option = next(name for name, value in options.items() if value)
        raise UrqaError(f"--{option} is for urqa's own models, and this system would ignore it. Leave it out.")
    if isinstance(model, Reader):
        return model
    if callable(model):
        return FunctionReader(model)
    if model == "none":
        return NoReader()
    if model not in (None, "stepwise") and not Path(model).is_dir():
        file, _, name = str(model).rpartition(":")
        if file.endswith(".py"):
            return load_reader(_defined_in(Path(file), name), device=device, precision=precision, steps=steps)
        raise UrqaError(
            f"--model {model} is not a checkpoint folder or 'stepwise'. For an LLM, also give --endpoint URL. For a "
            "function of your own, give FILE.py:NAME."
        )
    if model == "stepwise" or (model is not None and checkpoint_kind(model) == "stepwise"):
        with needs_extra("model"):
            from urqa_model.readers.stepwise.reader import StepwiseReader

            adapter = None if model == "stepwise" else model
            return StepwiseReader(adapter, steps=steps, device=device, precision=precision)
    if steps is not None:
        raise UrqaError("Only the step-wise reader follows --steps. Add --model stepwise.")
    with needs_extra("model"):
        from urqa_model.readers.multitask.reader import MultiTaskReader

        return MultiTaskReader(model, device=device, precision=precision)


def _defined_in(file: Path, name: str) -> Reader | Function:
    if not file.is_file():
        raise UrqaError(f"{file} does not exist.")
    # As when Python runs the file, it can import what lies beside it.
    sys.path.insert(0, str(file.resolve().parent))
    module = import_module(file.stem)
    if Path(module.__file__ or "").resolve() != file.resolve():
        raise UrqaError(f"Python already has a module called {file.stem}. Give {file} another name.")
    system = getattr(module, name, None)
    if not isinstance(system, Reader) and (not callable(system) or isinstance(system, type)):
        raise UrqaError(f"{file} has no function or Reader called {name!r}.")
    return system


class FunctionReader(Reader):
    """Any function from a record to a `Prediction`, an answer or a `Failure`.

    With a `version`, the system is known by `name` and `version` alone, so its runs resume whatever it uses. Change
    the version whenever its predictions would change. Without one, it is known by its code and all that this uses.
    """

    def __init__(self, function: Function, *, name: str | None = None, version: str | None = None) -> None:
        self.function, self.version = function, version
        self._corpus: tuple[Corpus, ...] = ()
        inner = getattr(function, "func", function)  # See through functools.partial.
        self.name = name or getattr(inner, "__name__", type(inner).__name__)

    def settings(self) -> dict[str, str]:
        if self.version is not None:
            return {"model": self.name, "version": str(self.version)}
        return {"model": self.name, "code": first_hash(self.function, fingerprint(self.function))}

    def takes(self, arguments: int) -> bool:
        try:
            signature(self.function).bind(*range(arguments))
        except TypeError:
            return False
        except ValueError:
            # Some built-in functions do not tell.
            pass
        return True

    def can_search(self) -> bool:
        return self.takes(2)

    def search(self, corpus: Corpus | None) -> None:
        self._corpus = (corpus,) if corpus else ()

    def predict(self, records: Sequence[Record]) -> Iterator[tuple[int, Prediction | Failure]]:
        for position, record in enumerate(records):
            outcome = self.function(record, *self._corpus)
            yield position, outcome if isinstance(outcome, Failure) else _checked(outcome, record)


def _checked(outcome: object, record: Record) -> Prediction:
    """The outcome as it would come back from a file, so that a resumed run scores like an unbroken one."""
    if isinstance(outcome, str):
        return Prediction(answer=str(outcome))
    if not isinstance(outcome, Prediction):
        raise UrqaError(
            f"The function returned {type(outcome).__name__} for {record.id}. "
            "Return the answer as a string, a urqa.Prediction, or a urqa_model.Failure."
        )
    try:
        return msgspec.convert(msgspec.to_builtins(outcome, enc_hook=_plain), Prediction)
    except (msgspec.ValidationError, TypeError) as error:
        raise UrqaError(f"The function returned a malformed Prediction for {record.id}: {explained(error)}.") from error


def _plain(value: object) -> object:
    """NumPy and torch values, such as the sentence index that `argmax` gives, as Python's own."""
    if hasattr(value, "tolist"):
        return value.tolist()
    raise TypeError(f"it holds a {type(value).__name__}")
