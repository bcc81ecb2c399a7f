"""Joining BREAK's decompositions to HotpotQA and DROP, and dividing the questions for training and testing."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import msgspec

from urqa.core import DatasetName, UrqaError, drawn
from urqa.datasets import BETWEEN_SPANS, DATASETS
from urqa.formats import read_records, stream_records
from urqa.runtime import RESOURCES, Digest, StrPath, log
from urqa_model.steps.given import Decomposition, read_qdmr
from urqa_model.steps.step import Step

TEST_SHARE = 0.4


@dataclass(frozen=True, slots=True)
class Example:
    dataset: DatasetName
    id: str
    question: str
    steps: tuple[Step, ...]
    passages: tuple[str, ...]
    # Each accepted answer, as its spans.
    answers: tuple[tuple[str, ...], ...]

    @property
    def target(self) -> str:
        return BETWEEN_SPANS.join(self.answers[0])

    def match(self, predicted: str) -> tuple[float, float]:
        """EM and F1, from 0 to 1, as the dataset's official scorer gives them."""
        return DATASETS[self.dataset].match_answer(predicted, tuple(map(BETWEEN_SPANS.join, self.answers)))[:2]


@dataclass(frozen=True, slots=True)
class Division:
    """One dataset's questions. `by` says what divided them: "BREAK" or "passage"."""

    train: list[Example]
    test: list[Example]
    by: str

    @property
    def hash(self) -> str:
        return str(Digest(msgspec.json.encode((self.train, self.test))))[:12]


def load_divisions(
    qdmr: Sequence[StrPath], hotpot: Sequence[StrPath], drop: Sequence[StrPath], limit: int | None
) -> dict[str, Division]:
    """Each dataset that has files, divided, with at most `limit` questions on each side."""
    if not hotpot and not drop:
        raise UrqaError("There are no passages to read. Give --hotpot FILE, --drop FILE or both.")
    paths = [RESOURCES / "sample_qdmr.csv" if path == "sample" else path for path in qdmr]
    rows = [row for path in paths for row in read_qdmr(path)]
    divisions = {}
    for dataset, source, files, join in (("hotpotqa", "HOTPOT", hotpot, _hotpot), ("drop", "DROP", drop, _drop)):
        if not files:
            continue
        decompositions = {row.source_id: row for row in rows if row.source == source}
        examples = _usable(dataset, decompositions, (found for file in files for found in join(file, decompositions)))
        for_training = {id for id, row in decompositions.items() if row.id.startswith(f"{source}_train_")}
        division = _divide(examples, for_training)
        divisions[dataset] = Division(draw(division.train, limit, 0), draw(division.test, limit, 0), division.by)
    return divisions


def draw(examples: Sequence[Example], count: int | None, seed: int) -> list[Example]:
    """`count` of the examples, in a seeded order. A larger draw starts with a smaller one."""
    by_id = {example.id: example for example in examples}
    return [by_id[id] for id in drawn(by_id, seed, "draw")[:count]]


def passage_groups(examples: Sequence[Example]) -> dict[str, str]:
    """For each id, the lowest id among the questions that it is tied to through shared passages."""
    readers = defaultdict(list)
    for example in examples:
        for passage in example.passages:
            readers[passage].append(example)
    groups: dict[str, str] = {}
    for first in sorted(examples, key=lambda example: example.id):
        reached = [first]
        while reached:
            if (example := reached.pop()).id not in groups:
                groups[example.id] = first.id
                reached += [other for passage in example.passages for other in readers.pop(passage, ())]
    return groups


def _hotpot(file: StrPath, decompositions: dict[str, Decomposition]) -> Iterator[tuple[str, Example | str]]:
    """(id, its example or why it has none). The gold paragraphs keep their order: the facts' order shows the hops."""
    for record in read_records(file):
        if record.id not in decompositions:
            continue
        if not record.answer:
            yield record.id, "no answer"
        elif record.lacks_gold or not record.gold:
            yield record.id, "no gold paragraphs"
        else:
            gold = [record.paragraphs[position] for position in sorted(record.gold)]
            passages = tuple(f"{paragraph.title}: {paragraph.text}" for paragraph in gold)
            steps = decompositions[record.id].steps
            yield record.id, Example("hotpotqa", record.id, record.question, steps, passages, ((record.answer,),))


def _drop(file: StrPath, decompositions: dict[str, Decomposition]) -> Iterator[tuple[str, Example | str]]:
    # DROP's own files repeat a few ids.
    for record in stream_records(file, repeats=True):
        # BREAK's id holds the passage's as well as the question's.
        if (id := f"{record.extra.get('section_id')}_{record.id}") in decompositions:
            passages = tuple(" ".join(paragraph.text.split()) for paragraph in record.paragraphs)
            accepted = filter(None, [record.answer, *(record.answer_aliases or ())])
            answers = tuple(tuple(answer.split(BETWEEN_SPANS)) for answer in accepted)
            example = Example("drop", id, record.question, decompositions[id].steps, passages, answers)
            yield id, example if answers else "no answer"


def _usable(
    dataset: str, decompositions: dict[str, Decomposition], joined: Iterator[tuple[str, Example | str]]
) -> list[Example]:
    """The first usable example of each decomposition. The others are counted aloud."""
    outcomes: dict[str, Example | str] = dict.fromkeys(decompositions, "not in the files")
    for id, outcome in joined:
        if isinstance(outcomes[id], str):
            outcomes[id] = outcome
    examples = [outcome for outcome in outcomes.values() if isinstance(outcome, Example)]
    reasons = Counter(outcome for outcome in outcomes.values() if isinstance(outcome, str))
    summary = f"{dataset}: {len(examples):,} of BREAK's {len(outcomes):,} questions joined"
    summary += "".join(f"; {count:,} {reason}" for reason, count in reasons.most_common())
    if not examples:
        raise UrqaError(f"{summary}. They are joined by id: give the files that --qdmr was made from.")
    log.info("%s.", summary)
    return examples


def _divide(examples: list[Example], for_training: set[str]) -> Division:
    """By BREAK's own train and dev sets where both are present, and otherwise so that no passage is on both sides."""
    tested, by = {example.id for example in examples} - for_training, "BREAK"
    if len(tested) in (0, len(examples)):
        members = defaultdict(list)
        for id, group in passage_groups(examples).items():
            members[group].append(id)
        if len(members) < 2:
            raise UrqaError(f"All {examples[0].dataset} questions share passages, so none can be held out. Give more.")
        tested, by, wanted = set(), "passage", TEST_SHARE * len(examples)
        # The largest group always trains: in a tightly linked dataset it could be the whole test set by itself.
        largest = max(members, key=lambda group: len(members[group]))
        for group in drawn(members.keys() - {largest}, 0, "divide"):
            if len(tested) < wanted:
                tested.update(members[group])
    return Division([e for e in examples if e.id not in tested], [e for e in examples if e.id in tested], by)
