"""The sample's labels, checked without the code that rewrites or audits them wherever that is possible."""

import re
from collections import Counter
from datetime import datetime

from urqa.audits.summary import audit_records
from urqa.text.tokens import has_words, paragraph_name


def day(value):
    layout = "%Y" if value.isdigit() else "%d %B %Y" if value[0].isdigit() else "%B %d, %Y"
    return datetime.strptime(value, layout).toordinal()


def test_layout(sample):
    assert len({record.id for record in sample}) == len({record.question for record in sample}) == 60
    types = Counter(record.type for record in sample)
    assert types.keys() == {"comparison", "bridge_comparison", "compositional", "inference"}
    assert min(types.values()) >= 9
    assert all(len({paragraph.title for paragraph in record.paragraphs}) == 10 for record in sample)
    assert {"yes", "no"} <= {record.answer for record in sample}


def test_facts_and_evidence_support_each_other(sample):
    for record in sample:
        stated = [(paragraph_name(fact.title), record.sentence(fact)) for fact in record.facts]
        pairs = {
            (triple, fact)
            for triple in record.evidences
            for fact in stated
            if triple[0] == fact[0] and has_words(triple[2], fact[1])
        }
        assert {triple for triple, _ in pairs} == set(record.evidences), record.question
        assert {fact for _, fact in pairs} == set(stated), record.question


def test_bridges_chain_to_their_answer(sample):
    for record in sample:
        if not record.is_comparison:
            first, second = record.evidences
            assert has_words(first[0], record.question)
            assert (first[2], second[2]) == (second[0], record.answer)


def test_comparisons_follow_from_their_evidence(sample):
    for record in sample:
        if not record.is_comparison:
            continue
        film_of = {director: film for film, relation, director in record.evidences if relation == "director"}
        values = {}
        for subject, relation, value in record.evidences:
            if relation != "director":
                values.setdefault(film_of.get(subject, subject), []).append(value)
        one, other = values.values()
        if "same" in record.question:
            assert record.answer == ("yes" if one == other else "no"), record.question
            continue
        size = {name: day(days[-1]) - (day(days[0]) if len(days) == 2 else 0) for name, days in values.items()}
        pick = max if re.search("later|younger|recently|longer", record.question) else min
        assert pick(size, key=size.get).lower() == paragraph_name(record.answer).lower(), record.question


def test_has_the_shortcuts_that_the_audit_looks_for(sample):
    firsts = [fact.sentence == 0 for record in sample for fact in record.facts]
    assert 0.65 < sum(firsts) / len(firsts) < 0.8
    assert 2 <= audit_records(sample, "").word_overlap.flagged <= 5
