"""What urqa knows about a dataset: how it is recognised, written and scored."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from urqa.core.record import DatasetName


class Signs(NamedTuple):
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

    # Whether its files hold whole paragraphs, one record to a line, and its support scores are about paragraphs.
    by_paragraph: bool = False
    # Whether its triples lead from the question to the answer, in relations that the templates know.
    chains_triples: bool = False

    # Whether `em` and `f1` accept the record's `answer_aliases`.
    counts_aliases: bool = False
    # Whether F1 is SQuAD's: a wordy yes or no earns partial credit, and two empty answers agree.
    plain_f1: bool = False
    # Whether supporting facts match whatever the case of their titles.
    caseless_titles: bool = False
    # Whether the joint score needs the evidence task even where a file has no triples.
    joint_needs_evidence: bool = False
