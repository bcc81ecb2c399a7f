from msgspec.structs import replace

import urqa
from urqa.splits.rivals import rivals_splits


def with_rivals(sample, seeds):
    made = (rivals_splits().whole.make(record, seed) for record in sample if not record.is_comparison for seed in seeds)
    return [replace(each[0], id=str(at)) for at, each in enumerate(made) if not isinstance(each, urqa.Skip)]


def test_each_shortcut_is_at_chance(sample):
    picks = urqa.audit_bias(with_rivals(sample, range(20))).splits[0].rivals
    assert picks.n > 400 and picks.chance == 25
    assert len(picks.shares) == 6 and all(18 < share < 32 for share in picks.shares.values())


def test_a_true_copy_that_always_comes_first_is_found(sample):
    records = [
        replace(record, facts=None, paragraphs=[*(record.paragraphs[at] for at in record.gold), *record.paragraphs])
        for record in with_rivals(sample, [1])
    ]
    assert urqa.audit_bias(records).splits[0].rivals.shares["position"] == 100


def test_records_without_rivals_have_no_figure(sample):
    assert urqa.audit_bias(sample).splits[0].rivals.n == 0
