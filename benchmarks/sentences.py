"""How well raw passages are split, and how well the answer's sentence stands in for labels, both on HotpotQA."""

import sys
from collections.abc import Callable, Sequence
from itertools import accumulate

from benchmarks.heldout import data_path, unseen
from urqa import Record, read_records
from urqa.audits.position import answer_sentence, audit_position
from urqa.splits.balanced import balanced_split
from urqa.text.punkt import passage_sentences
from urqa.text.sentences import split_sentences


def boundaries(sentences: Sequence[str]) -> set[int]:
    """After how many characters, spaces aside, each sentence but the last ends."""
    *ends, total = accumulate(len("".join(sentence.split())) for sentence in sentences)
    return set(ends) - {0, total}


def compare(name: str, split: Callable[[str], Sequence[str]], paragraphs: set[tuple[str, ...]]) -> None:
    pairs = [(boundaries(sentences), boundaries(split("".join(sentences)))) for sentences in paragraphs]
    right = sum(len(gold & found) for gold, found in pairs)
    print(
        f"{name}: precision {right / sum(len(found) for _, found in pairs):.1%}, "
        f"recall {right / sum(len(gold) for gold, _ in pairs):.1%}, "
        f"same in {sum(gold == found for gold, found in pairs) / len(pairs):.1%} of {len(pairs):,} paragraphs"
    )


def as_own(record: Record, labels: str) -> dict[str, object]:
    """The record as a user's sheet would have it, with "passages" or "nothing" labelled."""
    row: dict[str, object] = {
        "id": f"own-{record.id}",
        "question": record.question,
        "answer": record.answer,
        "context": ["".join(paragraph.sentences) for paragraph in record.paragraphs],
    }
    return row | {"supporting_paragraphs": record.gold} if labels == "passages" else row


def stand_in(records: list[Record], labels: str) -> None:
    own = read_records([as_own(record, labels) for record in records])
    right = 0
    for record, made in zip(records, own, strict=True):
        if found := answer_sentence(made):
            text = (made.sentence(found) or "").strip()
            facts = [(record.sentence(fact) or "").strip() for fact in record.facts or ()]
            right += any(fact and (fact in text or text in fact) for fact in facts)
    position = audit_position(own)
    balanced = [audit_position(balanced_split().make(each, seed)[0] for each in own) for seed in range(1, 6)]
    print(
        f"{labels} labelled: {position.checked} of {len(own)} questions, a supporting sentence in "
        f"{right / position.checked:.1%}, first {position.first_sentence_share:.1f}%, above chance "
        f"{position.above_chance:.1f}, and on balanced {sum(each.above_chance for each in balanced) / 5:.1f}"
    )


def main() -> None:
    """Report on the unseen records, or with `--tuning` on those that the word lists were made with."""
    from nltk.tokenize.punkt import PunktSentenceTokenizer

    records = read_records(data_path("hotpotqa/dev_distractor.json")) if "--tuning" in sys.argv else unseen("hotpotqa")
    paragraphs = {tuple(paragraph.sentences) for record in records for paragraph in record.paragraphs}
    compare("Punkt with urqa's word lists", passage_sentences, paragraphs)
    compare("Punkt without them", PunktSentenceTokenizer().tokenize, paragraphs)
    compare("the rules of text/sentences.py", split_sentences, paragraphs)
    position = audit_position(records)
    print(f"sentences labelled: first {position.first_sentence_share:.1f}%, above chance {position.above_chance:.1f}")
    for labels in ("passages", "nothing"):
        stand_in(records, labels)


if __name__ == "__main__":
    main()
