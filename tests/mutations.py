"""Real records with odd numbers, dates and gaps put into them, to find what crashes."""

import random
import re
from contextlib import suppress

from msgspec.structs import replace

from tests.chains.bridge_records import bridge, comparison
from urqa.core.record import Fact, Paragraph

NUMBERS = [
    "19021981", "190219812003", "0", "00", "0000", "1", "99", "999", "1099", "9999", "2020", "9" * 30, "7" * 5000,
    "١٩٠٢", "１９０２", "19०2", "²", "1902²", "①", "½", "Ⅻ", "1902/3", "1902/1981", "99/1902", "1902 or 19", "1900s",
    "1902–81", "1902-02-30", "1902-13-01", "-44", "44 BC", "c. 1902", "1,902", "19.02", "1902th", "31 February 1902",
    "0 May 1902", "99 May 1902", "3 May 19029 June 1981", "29 February 1904", "May", "#1", "#0", "#²", "#" + "9" * 5000,
]  # fmt: skip
TEXTS = ["", "()", "'s", "\\1", "{A}", "&amp;", *' \n()?.,-"İßﬁ\u0301\x1f']
WORDS = ["The", "or", "and", "of", "was", "born", ">>", "City", "(film)"]
_NUMBER, _WORD = re.compile(r"\d+"), re.compile(r"\w+|[^\w\s]")
_BRACKETS = re.compile(r"(?<=\()[^()]*(?=\))")


def mutants(records, count, seed=0):
    dice = random.Random(seed)
    return [replace(_mutant(dice.choice(records), dice), id=f"m{number}") for number in range(count)]


def _mutant(record, dice):
    for _ in range(dice.randint(1, 2)):
        record = _changed(record, dice)
    return record


def _changed(record, dice):
    """Replace one piece of text, in one place or wherever it stands, so that labels and text may still agree."""
    labels = [record.question, record.answer or "", *(part for triple in record.evidences or () for part in triple)]
    labels += [part for hop in record.hops or () for part in (hop.question, hop.answer)]
    gold = [record.paragraphs[at] for at in record.gold]
    texts = dice.choice([labels, [text for one in gold for text in (one.title, *one.sentences[:2])] or labels])
    text = dice.choice(texts)
    old, new = text, dice.choice(NUMBERS + TEXTS + WORDS)
    with suppress(IndexError):
        old = dice.choice(dice.choice([_NUMBER, _NUMBER, _BRACKETS, _WORD, re.compile("$^")]).findall(text))
    everywhere = dice.random() < 0.6

    def change(value):
        return (
            value.replace(old, new)
            if old and len(value) < 5000 and (value == text or (everywhere and len(old) > 1))
            else value
        )

    return replace(
        record,
        question=change(record.question),
        answer=record.answer and change(record.answer),
        paragraphs=[Paragraph(change(one.title), [*map(change, one.sentences)]) for one in record.paragraphs],
        facts=record.facts and [Fact(change(fact.title), fact.sentence, fact.paragraph) for fact in record.facts],
        evidences=record.evidences
        and [(change(one), relation, change(other)) for one, relation, other in record.evidences],
        hops=record.hops
        and [replace(hop, question=change(hop.question), answer=change(hop.answer)) for hop in record.hops],
    )


def dated_records(count, seed=0):
    """Small comparisons and bridges in which odd dates are all that a paragraph holds."""
    dice = random.Random(seed)

    def life():
        """The brackets after a name, and the birth and the death as the triples have them."""
        dates = [str(year := dice.randint(1000, 2100)), str(year + dice.randint(0, 90))]
        dates = [dice.choice([date, date, f"3 May {date}", f"May {date}", dice.choice(NUMBERS)]) for date in dates]
        return dice.choice(["{}{}", "{} – {}", "{}-{}", "{} {}", "born {}", "{}/{}"]).format(*dates), dates

    records = []
    for number in range(count):
        event = dice.randrange(2)
        relation, verb = (("date of birth", "was born"), ("date of death", "died"))[event]
        lives = {"Ada Lorn": life(), "Bo Vik": life()}
        sides = [
            (name, f"{name} ({text}) was a director.", relation, dates[event]) for name, (text, dates) in lives.items()
        ]
        record = comparison(f"Who {verb} first, Ada Lorn or Bo Vik?", dice.choice([*lives]), *sides)
        chain = bridge("Salt Road was directed by Ada Lorn.", biography=[sides[0][1]], last=sides[0][2:])
        bare = replace(record, evidences=None, dataset="hotpotqa")
        records.append(replace(dice.choice([record, record, bare, chain]), id=f"d{number}"))
    return records
