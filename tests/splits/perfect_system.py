"""A system that is always right, and spells its answers as the source dataset does.

It knows the source record's labels, and of the new record only the question and the paragraphs. It uses none of the
code that rewrites records: what a renaming changed, it finds by comparing the two texts.
"""

import re
from difflib import SequenceMatcher

from urqa import Prediction
from urqa.text.countries import find_countries
from urqa.text.dates import parse_date
from urqa.text.tokens import has_words

TOKEN = re.compile(r"\d{4}|\d+|[^\W\d]+|[,.]")
HONORIFICS = re.compile(r"^(?:(?:Sir|Dame|Prof\.|Dr\.) )+")


def same_question(source, new):
    """The source's answer and triples, and its supporting sentences wherever they now stand."""
    wanted = {(fact.title, (source.sentence(fact) or "").strip()) for fact in source.facts}
    facts = [
        (paragraph.title, number)
        for paragraph in new.paragraphs
        for number, sentence in enumerate(paragraph.sentences)
        if (paragraph.title, sentence.strip()) in wanted
    ]
    return Prediction(answer=source.answer, evidence=source.evidences, facts=facts if source.segmented else None)


def one_hop(source, number):
    """A dataset's answer is the object of its last triple, or the answer of its last step."""
    if source.hops:
        return Prediction(answer=source.hops[number].answer)
    return Prediction(answer=source.evidences[number][2], evidence=[source.evidences[number]])


def other_option(source, new):
    """2Wiki copies a choice from the question. HotpotQA copies it from the text."""
    if source.answer.lower() in ("yes", "no"):
        return "no" if source.answer.lower() == "yes" else "yes"
    titles = {at: source.paragraphs[at].title for at in source.gold}
    if source.dataset == "hotpotqa":
        chosen = max(titles, key=lambda at: (_shared(titles[at], source.answer), source.answer in _text(source, at)))
        (other,) = (new.paragraphs[at] for at in titles if at != chosen)
        name = other.title.partition(" (")[0]
        opening = HONORIFICS.sub("", re.split(r" ?\(|,| is | was ", other.text)[0])
        in_full = titles[chosen] in source.answer != titles[chosen] and source.answer not in source.question
        return name if name in other.text and not in_full else opening
    options = [at for at, title in titles.items() if title.lower() in source.question.lower()]
    other = max((at for at in options if titles[at].lower() != source.answer.lower()), key=lambda at: len(titles[at]))
    return re.findall(re.escape(new.paragraphs[other].title), new.question, re.IGNORECASE)[0]


def renamed(source, new):
    """Finds each gold paragraph's new form by the invented words that lead to it, and reads the labels off that."""
    places = _followed(source, new)
    texts = {at: (_text(source, at), _text(new, place)) for at, place in places.items()}
    titles = {source.paragraphs[at].title: new.paragraphs[place].title for at, place in places.items()}
    if source.is_comparison:
        return Prediction(answer=other_option(source, new))
    if source.answer in titles:
        return Prediction(answer=titles[source.answer])
    answer = source.answer.strip('",.')
    holders = [at for at in _in_hop_order(source) if has_words(answer, texts[at][0]) and answer in texts[at][0]]
    before, after = texts[holders[-1] if holders else _in_hop_order(source)[-1]]
    if any(answer[found.end :] in ("", "-born") and not found.start for found in find_countries(answer)):
        return Prediction(answer=_invented_country(answer, before, after) + "-born" * answer.endswith("-born"))
    if parse_date(answer) and not answer.isdigit() and holders:
        form = re.sub(r"[A-Z][a-z]+", "[A-Z][a-z]+", re.sub(r"\d+", r"\\d{1,4}", answer))
        return Prediction(answer=next((date for date in re.findall(form, after) if date not in before), None))
    return Prediction(answer=_in_place_of(answer, before, after) if holders else None)


def _in_hop_order(source):
    order = [hop.paragraph for hop in source.hops] if source.hops else [fact.paragraph for fact in source.facts]
    return list(dict.fromkeys(order))


def _followed(source, new):
    """For each gold paragraph, the one like it that shares most new words with the question and the others chosen."""
    old = set(TOKEN.findall(" ".join([source.question, *(_text(source, at, True) for at in source.gold)])))
    own = [
        {word for word in TOKEN.findall(_text(new, at, True)) if word.istitle()} - old
        for at in range(len(new.paragraphs))
    ]
    alike = {}
    for at in source.gold:
        shares = [_shared(_text(source, at, True), _text(new, place, True)) for place in range(len(new.paragraphs))]
        alike[at] = [place for place, share in enumerate(shares) if share > 0.85 * max(shares)]
    known, places = set(TOKEN.findall(new.question)) - old, {}
    while left := [at for at in source.gold if at not in places]:
        _, at, place = max((len(own[place] & known), at, place) for at in left for place in alike[at])
        places[at] = place
        known |= own[place]
    return places


def _in_place_of(answer, before, after):
    """What stands where the answer stood, or None where the two texts do not line up."""
    old, new = list(TOKEN.finditer(before)), list(TOKEN.finditer(after))
    blocks = SequenceMatcher(None, [each[0] for each in old], [each[0] for each in new], autojunk=False).get_opcodes()
    start = re.search(rf"(?<!\w){re.escape(answer)}(?!\w)", before).start()
    inside = [at for at, each in enumerate(old) if start <= each.start() < start + len(answer)]
    found = [
        place
        for kind, a, b, c, d in blocks
        for at in inside
        if a <= at < b
        for place in ([c + at - a] if b - a == d - c else range(c, d))
    ]
    span = after[new[min(found)].start() : new[max(found)].end()] if found else ""
    return span if span and (span.count('"'), span.count("(")) <= (answer.count('"'), answer.count("(")) else None


def _text(record, at, titled=False):
    paragraph = record.paragraphs[at]
    return f"{paragraph.title} is: {paragraph.text}" if titled else paragraph.text


def _shared(first, second):
    ours, theirs = (set(TOKEN.findall(name.lower())) for name in (first, second))
    return len(ours & theirs) / len(ours | theirs)


def _changes(before, after):
    """What each changed word became. A phrase that became one word is keyed by each of its beginnings."""
    old, new = TOKEN.findall(before), TOKEN.findall(after)
    changes = {}
    for kind, a, b, c, d in SequenceMatcher(None, old, new, autojunk=False).get_opcodes():
        if kind == "replace" and b - a == d - c:
            changes = {(was,): now for was, now in zip(old[a:b], new[c:d], strict=True)} | changes
        elif kind == "replace":
            changes = {" ".join(old[a:end]).lower(): " ".join(new[c:d]) for end in range(a + 2, b + 1)} | changes
    return changes


def _carried(label, changes):
    """The label, in its own format, with each changed word or phrase put in."""
    return ", ".join(
        changes.get(" ".join(TOKEN.findall(part)).lower())
        or TOKEN.sub(lambda word: changes.get((word[0],), word[0]), part)
        for part in label.split(", ")
    )


def _invented_country(value, before, after):
    """The new country in the form that the source's label has: a name for a name, and a demonym for a demonym."""
    invented = [name for name in re.findall(r"\b([A-Z]\w+ia)n?\b", after) if name not in before]
    return (invented or [""])[0] + "n" * any(found.demonym for found in find_countries(value))
