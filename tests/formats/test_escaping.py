import json

import msgspec
from hypothesis import given
from hypothesis import strategies as st

from urqa.formats.escaping import ascii_json


@given(st.lists(st.text() | st.text('\\xu"\x00é€😀')))
def test_any_text_comes_back_from_ascii(texts):
    escaped = ascii_json(msgspec.json.encode(texts))
    assert escaped.isascii() and json.loads(escaped) == texts
