"""What urqa knows about a dataset: how it is recognised, written and scored."""

from collections.abc import Callable, Collection, Hashable
from dataclasses import dataclass, field

from msgspec import Struct

from urqa.core.record import DatasetName, Record
from urqa.datasets.credit import Credit
from urqa.datasets.metrics import Match, answer_match, normalize, set_match


class Signs(Struct, gc=False):
    """What a row shows of the dataset that it comes from. People save any dataset in any layout."""

    id: str
    type: str | None = None
    level: str | None = None
    # What the row calls its own dataset, in lower case.
    named: str = ""
    has_entity_ids: bool = False
    has_triples: bool = False
    has_sentences: bool = False
    # Whether a decomposition names its paragraphs by number.
    has_numbered_steps: bool = False
    # Whether a paragraph's sentences are called `content`, as on 2Wiki's hub page.
    has_content: bool = False


@dataclass(frozen=True, kw_only=True)
class Dataset:
    name: DatasetName
    title: str
    # Gives the sign by which a row is this dataset's, in words that follow "because", or None.
    recognise: Callable[[Signs], str | None]
    # Names the scorer in "Scored with ...".
    scorer: str
    credit: Credit | None = None

    # Whether its files hold whole paragraphs, one record to a line, and its support scores are about paragraphs.
    by_paragraph: bool = False
    # Whether each sentence but a paragraph's first opens with a space.
    spaces_sentences: bool = False
    # Whether its answers are spelt as in the text, and not as in the question.
    answers_from_text: bool = False
    # Whether its answers may be counted or computed, and so stand nowhere in the text.
    computes_answers: bool = False
    # Whether triples that a record has lead from the question to the answer, in relations that urqa knows.
    chains_triples: bool = False
    # Whether its official files give every record such triples, so that the joint score needs them.
    labels_triples: bool = False

    # Whether `em` and `f1` accept the record's `answer_aliases`.
    counts_aliases: bool = False
    # Whether supporting facts match whatever the case of their titles.
    caseless_titles: bool = False
    # Each compares a prediction with the gold, as the official scorer does.
    match_answer: Callable[[str, tuple[str, ...]], Match] = field(default=answer_match)
    match_paragraphs: Callable[[Collection[Hashable], Collection[Hashable]], Match] = field(default=set_match)
    # The form in which a wordy reply is searched for an answer.
    normalize: Callable[[str], str] = field(default=normalize)

    def accepted(self, record: Record) -> list[str]:
        """The answers that count in `em` and `f1`, the record's own first."""
        aliases = record.answer_aliases if record.aliases_count or self.counts_aliases else None
        return [record.answer, *(aliases or ())] if record.answer else []
