"""A question and its selected paragraphs as tokens, sentences and entities.

Each sentence is tokenised by itself, so a sentence that a split adds cannot change the tokens of another.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from tokenizers import Tokenizer

from urqa.core import Paragraph, Record
from urqa.text import paragraph_name, split_sentences, unescape
from urqa_model.readers.multitask.mentions import Kind, Mention, MentionFinder, title_mentions

# `Segment.sentence` of a title, and both numbers of the question.
NO_SENTENCE = -1

_REMEMBERED_TEXTS = 20_000


class Piece(NamedTuple):
    """A text with its tokens, their character offsets, and the mentions that it has in any context."""

    text: str
    ids: list[int]
    starts: list[int]
    ends: list[int]
    # Whether each token begins a word, and whether it ends one. Answers never cut a word.
    opens: list[bool]
    closes: list[bool]
    mentions: list[Mention]


class Segment(NamedTuple):
    """The question, a title or a sentence, at tokens `first` to `last`. `paragraph` counts among those selected."""

    piece: Piece
    first: int
    last: int
    paragraph: int
    sentence: int

    def tokens(self, start: int, end: int) -> tuple[int, int] | None:
        """The first and last token of a span of characters, or None if the span was cut off."""
        first = self.first + bisect_right(self.piece.ends, start)
        last = self.first + bisect_left(self.piece.starts, end) - 1
        return (first, last) if first <= last <= self.last else None

    def slice(self, first: int, last: int) -> str:
        return self.piece.text[self.piece.starts[first - self.first] : self.piece.ends[last - self.first]].strip()


class Entity(NamedTuple):
    first: int
    last: int
    kind: int
    segment: int
    text: str


@dataclass(slots=True)
class Features:
    ids: list[int] = field(default_factory=list)
    segments: list[Segment] = field(default_factory=list)
    entities: list[Entity] = field(default_factory=list)
    # What did not fit, in words.
    cuts: list[str] = field(default_factory=list)


class Featuriser:
    """Lays out [CLS] question [SEP], then [SEP] title : sentences for each paragraph, and a last [SEP]."""

    def __init__(self, tokenizer: Any, *, max_tokens: int, ner: Sequence[str] = ()) -> None:
        self._tokenizer = Tokenizer.from_str(tokenizer.backend_tokenizer.to_str())
        self._tokenizer.no_truncation()
        self._tokenizer.no_padding()
        # A '</s>' in a paragraph is text.
        self._tokenizer.encode_special_tokens = True
        self._cls, self._sep = tokenizer.cls_token_id, tokenizer.sep_token_id
        self._colon = self._tokenizer.encode(":", add_special_tokens=False).ids[-1]
        self._max_tokens = max_tokens
        self._find_mentions = MentionFinder(ner)
        self._pieces: dict[str, Piece] = {}

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_pieces": {}}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        # A tokenizer loses this setting when it is pickled.
        self._tokenizer.encode_special_tokens = True

    def __call__(self, records: Sequence[Record]) -> list[Features]:
        """Features of records that hold just their selected paragraphs."""
        if len(self._pieces) > _REMEMBERED_TEXTS:
            self._pieces.clear()
        texts = [[_texts(paragraph, record.segmented) for paragraph in record.paragraphs] for record in records]
        self._analyse(text for paragraphs in texts for paragraph in paragraphs for text in paragraph)
        self._analyse(record.question.strip() for record in records)
        return [self._lay_out(record, paragraphs) for record, paragraphs in zip(records, texts, strict=True)]

    def _analyse(self, texts: Iterable[str]) -> None:
        new = [text for text in dict.fromkeys(texts) if text and text not in self._pieces]
        encodings = self._tokenizer.encode_batch([f" {text}" for text in new], add_special_tokens=False)
        for text, encoding, mentions in zip(new, encodings, self._find_mentions(new), strict=True):
            self._pieces[text] = _piece(text, encoding.ids, encoding.offsets, mentions)

    def _lay_out(self, record: Record, paragraphs: list[list[str]]) -> Features:
        features = Features([self._cls])
        if self._add(features, [record.question.strip()], NO_SENTENCE, self._max_tokens // 8):
            features.cuts.append("the end of the question")
        features.ids.append(self._sep)
        lengths = [sum(len(self._pieces[text].ids) for text in texts if text) for texts in paragraphs]
        room = _fair_share(lengths, self._max_tokens - len(features.ids) - 2 * len(paragraphs) - 1)
        for number, texts in enumerate(paragraphs):
            features.ids.append(self._sep)
            if lost := self._add(features, texts, number, room):
                features.cuts.append(f"the last {lost} tokens of {record.paragraphs[number].title!r}")
        features.ids.append(self._sep)
        features.entities += _entities(features.segments, [paragraph_name(each.title) for each in record.paragraphs])
        return features

    def _add(self, features: Features, texts: list[str], paragraph: int, room: int) -> int:
        """Append the question, or a title and its sentences. Gives the number of tokens that had no room."""
        for sentence, text in enumerate(texts, NO_SENTENCE):
            if not text:
                continue
            piece, first = self._pieces[text], len(features.ids)
            if kept := piece.ids[: max(room, 0)]:
                features.ids += kept
                features.segments.append(Segment(piece, first, first + len(kept) - 1, paragraph, sentence))
                if sentence == NO_SENTENCE != paragraph:
                    features.ids.append(self._colon)
            room -= len(piece.ids)
        return max(-room, 0)


def _texts(paragraph: Paragraph, segmented: bool) -> list[str]:
    sentences = paragraph.sentences if segmented else split_sentences(paragraph.text)
    return [text.strip() for text in (unescape(paragraph.title), *sentences)]


def _piece(text: str, ids: list[int], offsets: list[tuple[int, int]], mentions: list[Mention]) -> Piece:
    # The offsets count the space that was put before the text.
    starts = [start and start - 1 for start, _ in offsets]
    ends = [end and end - 1 for _, end in offsets]
    # 2Wiki glues dates together ('1914January'), so a digit beside a letter is a word's edge too.
    joined = [
        end > start or ((pair := text[end - 1 : start + 1]).isalpha() or pair.isdigit())
        for end, start in zip(ends, starts[1:], strict=False)
    ]
    edges = [not each for each in joined]
    return Piece(text, ids, starts, ends, [True, *edges], [*edges, True], mentions)


def _fair_share(lengths: list[int], total: int) -> int:
    """The most tokens that any paragraph may have, so that only the longest are cut."""
    for done, length in enumerate(sorted(lengths)):
        if length > total // (len(lengths) - done):
            return total // (len(lengths) - done)
        total -= length
    return max(lengths, default=0)


def _entities(segments: list[Segment], names: list[str]) -> Iterator[Entity]:
    for number, segment in enumerate(segments):
        text = segment.piece.text
        if segment.paragraph == NO_SENTENCE:
            continue
        if segment.sentence == NO_SENTENCE:
            mentions = [Mention(0, len(text), Kind.TITLE), Mention(0, len(names[segment.paragraph]), Kind.TITLE)]
        else:
            mentions = [*segment.piece.mentions, *title_mentions(names, text)]
        seen = set()
        for start, end, kind in sorted(mentions):
            if (tokens := segment.tokens(start, end)) and tokens not in seen:
                seen.add(tokens)
                yield Entity(*tokens, kind, number, text[start:end])
