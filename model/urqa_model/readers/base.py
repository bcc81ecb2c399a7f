"""What `evaluate` needs from a system."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence

from urqa import Corpus
from urqa.core import Failure, Prediction, Record
from urqa.llm import Bill, Prompt, mostly_cut_off, prompt_tokens


class Reader(ABC):
    """Turns records into predictions."""

    @abstractmethod
    def settings(self) -> dict[str, str]:
        """Whatever decides the predictions (model, weights hash, device, precision), for the run's signature."""

    @abstractmethod
    def predict(self, records: Sequence[Record]) -> Iterator[tuple[int, Prediction | Failure]]:
        """Yield (position in `records`, prediction) once for each record, in any order. The records have no labels."""

    def bill(self, records: Iterable[Record]) -> Bill:
        """What these records would cost. By default the tokens are those of urqa's own prompt."""
        return Bill.of(map(prompt_tokens, map(Prompt().messages, records)))

    def announce(self, records: Iterable[Record]) -> None:  # noqa: B027
        """Called once, first, with every record still to predict. A reader that costs money states the bill here."""

    def search(self, corpus: Corpus | None) -> None:  # noqa: B027
        """Called before a split's records with the corpus to search for them, or with None if they have paragraphs."""

    def can_search(self) -> bool:
        return type(self).search is not Reader.search

    def adapted(self) -> dict[str, str]:
        """The settings that had to differ from `settings` once predicting began, as when a server refuses a default."""
        return {}

    def revise(self, record: Record, stored: Prediction) -> Prediction | None:
        """What a resumed run makes of a prediction that it holds. None has the record predicted again."""
        return stored

    def unusable(self, predictions: Mapping[str, Prediction]) -> dict[str, str]:
        """Of one split's predictions, those that count as failed, each with the reason."""
        return mostly_cut_off(predictions)

    def trained_on(self, record: Record) -> bool:
        """Whether this question of the original split was in the training data, so that `evaluate` leaves it out."""
        return False

    def resembles_training(self, split: str) -> str | None:
        """The augmentation or training split that the named split family resembles, if any."""
        return None
