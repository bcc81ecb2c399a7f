import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace
from tokenizers import SentencePieceUnigramTokenizer
from transformers import PreTrainedTokenizerFast

from urqa.core.record import Fact, Paragraph, Record
from urqa_model.readers.multitask.features import NO_SENTENCE, Featuriser
from urqa_model.readers.multitask.labels import IGNORED, AnswerType, find_labels
from urqa_model.readers.multitask.mentions import Kind, MentionFinder

pytest_plugins = ["tests.flair_fixture"]

RECORD = Record(
    id="1",
    question="Where was the director of Salt &amp; Tide born?",
    paragraphs=[
        Paragraph("Salt &amp; Tide (film)", ["It is set in Dørvåsh.", "", " Ivy Calloden directed Salt & Tide."]),
        Paragraph("Ivy Calloden", ["Ivy Calloden( May 3, 1914June 9, 1999) was Danish.", "She was born in Dørvåsh."]),
    ],
    answer="dørvåsh",
    facts=[Fact("Salt &amp; Tide (film)", 2, 0), Fact("Ivy Calloden", 1, 1)],
    evidences=[("Salt & Tide", "director", "Ivy Calloden"), ("Ivy Calloden", "place of birth", "Dørvåsh")],
)
RELATIONS = {"director": 1, "place of birth": 2}


def answer_spans(featurise, record):
    (features,) = featurise([record])
    labels = find_labels(record, features, RELATIONS)
    homes = [(each, span) for span in labels.spans for each in features.segments if each.first <= span[0] <= each.last]
    return labels.answer_type, [(each.paragraph, each.sentence, each.slice(*span)) for each, span in homes]


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ({}, (AnswerType.SPAN, [(1, 1, "Dørvåsh")])),
        ({"facts": None}, (AnswerType.SPAN, [(0, 0, "Dørvåsh"), (1, 1, "Dørvåsh")])),
        ({"answer": "June 9, 1999"}, (AnswerType.SPAN, [(1, 0, "June 9, 1999")])),
        ({"answer": "Dane", "answer_aliases": ["Danish"]}, (AnswerType.SPAN, [(1, 0, "Danish")])),
        ({"answer": "Yes"}, (AnswerType.YES, [])),
        ({"answer": "no"}, (AnswerType.NO, [])),
        ({"answer": "Dan"}, (AnswerType.NO_ANSWER, [])),
        ({"answerable": False}, (AnswerType.NO_ANSWER, [])),
    ],
)
def test_answer_labels(featurise, changes, expected):
    assert answer_spans(featurise, replace(RECORD, **changes)) == expected


def test_a_sentencepiece_tokenizer_gives_the_same_spans(sample, tmp_path):
    """BigBird's is one. Its offsets take in the space before a word, which RoBERTa's do not."""
    trained = SentencePieceUnigramTokenizer()
    texts = [paragraph.text for record in (RECORD, *sample[:9]) for paragraph in record.paragraphs]
    trained.train_from_iterator(
        texts, 400, show_progress=False, special_tokens=["?!", "[CLS]", "[SEP]"], unk_token="?!"
    )
    trained.save(path := str(tmp_path / "tokenizer.json"))
    tokenizer = PreTrainedTokenizerFast(tokenizer_file=path, cls_token="[CLS]", sep_token="[SEP]")
    featurise = Featuriser(tokenizer, max_tokens=4096)
    assert answer_spans(featurise, RECORD) == (AnswerType.SPAN, [(1, 1, "Dørvåsh")])
    (features,) = featurise([RECORD])
    segment, (first, last) = features.segments[-1], find_labels(RECORD, features, RELATIONS).spans[0]
    assert segment.piece.opens[first - segment.first]
    assert segment.piece.closes[last - segment.first]


def test_an_empty_sentence_keeps_its_number(featurise):
    (features,) = featurise([RECORD])
    support = find_labels(RECORD, features, RELATIONS).support
    labelled = {(each.paragraph, each.sentence): label for each, label in zip(features.segments, support, strict=True)}
    assert {key: label for key, label in labelled.items() if label != IGNORED} == {
        (0, 0): 0,
        (0, 2): 1,
        (1, 0): 0,
        (1, 1): 1,
    }


def test_a_triple_labels_one_pair_in_the_paragraph_that_states_it(featurise):
    (features,) = featurise([RECORD])
    labels = find_labels(RECORD, features, RELATIONS)
    found = [
        (
            relation,
            *((features.entities[end].text, features.segments[features.entities[end].segment][3:]) for end in pair),
        )
        for pair, relation in labels.relations.items()
        if relation != IGNORED
    ]
    assert sorted(found) == [
        (1, ("Salt & Tide", (0, NO_SENTENCE)), ("Ivy Calloden", (0, 2))),
        (2, ("Ivy Calloden", (1, NO_SENTENCE)), ("Dørvåsh", (1, 1))),
    ]
    assert labels.reachable == 2


@given(st.lists(st.text(st.sampled_from("aZ 9é😀\n.<>/s"), max_size=30), max_size=4))
def test_any_sentence_slices_back_and_adds_no_special_token(featurise, tokenizer, sentences):
    (features,) = featurise([replace(RECORD, paragraphs=[Paragraph("T", [*sentences, "a </s> b"])])])
    found = [each.slice(each.first, each.last) for each in features.segments if each.sentence != NO_SENTENCE]
    assert found == [*filter(None, map(str.strip, sentences)), "a </s> b"]
    assert features.ids.count(tokenizer.sep_token_id) == 3


def test_only_the_longest_paragraph_is_cut_and_the_cut_is_named(tokenizer):
    long = Paragraph("Long", ["It rained in Norrskeda."] * 200)
    (features,) = Featuriser(tokenizer, max_tokens=400)([replace(RECORD, paragraphs=[long, *RECORD.paragraphs])])
    assert len(features.ids) == 400
    assert len(features.cuts) == 1
    assert features.cuts[0].endswith("tokens of 'Long'")
    assert features.segments[-1].slice(*features.segments[-1][1:3]) == "She was born in Dørvåsh."


def mentions(text, *ner):
    return {(text[start:end], kind) for start, end, kind in MentionFinder(ner)([text])[0]}


def test_rules_find_names_dates_and_demonyms():
    found = mentions("He was the Danish son of J. R. van der Molen and Ivy Calloden, 2nd Countess of Wex( 3 May 1914).")
    names = {"J. R. van der Molen", "Ivy Calloden", "Ivy Calloden, 2nd Countess of Wex"}
    assert {(name, Kind.NAME) for name in names} | {("Danish", Kind.DEMONYM), ("3 May 1914", Kind.DATE)} <= found
    assert ("He", Kind.NAME) not in found


def test_spacys_tagger_adds_to_the_rules():
    pytest.importorskip("en_core_web_sm")
    text = "In the end, John Smith sold three hundred ships."
    assert mentions(text, "spacy:en_core_web_sm") - mentions(text) == {
        ("John Smith", Kind.PERSON),
        ("three hundred", Kind.NUMBER),
    }


def test_flairs_tagger_adds_to_the_rules(flair_tagger):
    text = "Ivy Calloden was born in Dorvash ."
    added = mentions(text, f"flair:{flair_tagger}") - mentions(text)
    assert added == {("Ivy Calloden", Kind.PERSON), ("Dorvash", Kind.PLACE)}
