"""Random records for property tests: awkward text, repeated titles, and facts that point nowhere."""

from hypothesis import strategies as st

from urqa.formats.layouts import to_record

text = st.text(max_size=12) | st.sampled_from(["\x1f", "\\u001f", 'a "b"\n', "50%s", "Żuławski", " lead", "#Name", ""])
titles = st.sampled_from(["Ada", "Ada (film)", "Will &amp; Grace", "B", "Ç, D", ""]) | text


@st.composite
def rows(draw):
    context = draw(st.lists(st.tuples(titles, st.lists(text, max_size=4)).map(list), max_size=6))
    named = st.sampled_from([title for title, _ in context] + ["Absent"])
    row = {
        "_id": draw(st.text("abc123", min_size=1, max_size=8)),
        "question": "Who " + draw(text),
        "context": context,
        "supporting_facts": draw(st.lists(st.tuples(named, st.integers(-1, 5)).map(list), max_size=4)),
        "answer": draw(st.sampled_from(["yes", "film", "the", "results", "Ada"]) | text),
    }
    optional = {
        "type": st.sampled_from(["bridge", "comparison", "compositional"]),
        "evidences": st.lists(st.lists(text, min_size=3, max_size=3), max_size=2),
        "own_key": text | st.lists(st.integers(-5, 5), max_size=2),
    }
    return row | draw(st.fixed_dictionaries({}, optional=optional))


records = rows().map(lambda row: to_record(row)[0])
datasets = st.lists(records, min_size=1, max_size=5, unique_by=lambda record: record.id)
