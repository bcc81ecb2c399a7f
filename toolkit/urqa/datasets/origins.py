"""Which published datasets a stream of records draws on."""

from collections.abc import Iterable

from urqa.core.record import Record
from urqa.datasets.credit import Credit
from urqa.datasets.hotpotqa import R4C
from urqa.datasets.registry import DATASETS


class Origins:
    def __init__(self) -> None:
        # Each dataset that the records look like, and whether all of their ids confirm it.
        self.credits: dict[Credit, bool] = {}
        # Whether some records look like no published dataset.
        self.unknown = False

    def see(self, records: Iterable[Record]) -> None:
        for record in records:
            credit = DATASETS[record.dataset].credit
            if credit is None:
                self.unknown = True
                continue
            confirmed = bool(credit.ids and credit.ids.match(record.id))
            for each in (credit, R4C) if record.derivation else (credit,):
                self.credits[each] = confirmed and self.credits.get(each, True)

    def add(self, other: "Origins") -> None:
        self.credits |= {each: confirmed and self.credits.get(each, True) for each, confirmed in other.credits.items()}
        self.unknown |= other.unknown

    def finish(self) -> None:
        """With this, it can watch the input of a suite."""

    @property
    def licences(self) -> list[str]:
        """Empty unless every record's licence is known."""
        known = [credit.licence for credit, confirmed in self.credits.items() if confirmed and credit.licence]
        return known if len(known) == len(self.credits) and not self.unknown else []
