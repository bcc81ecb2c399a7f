import subprocess
import sys

import pytest

from urqa.core.errors import UrqaError
from urqa.text.taggers import load_tagger

pytest_plugins = ["tests.flair_fixture"]


def mentions(spec, texts):
    tagged = load_tagger(spec)(texts)
    return [
        [(text[start:end], label) for start, end, label in found] for text, found in zip(texts, tagged, strict=True)
    ]


def test_spacy():
    pytest.importorskip("en_core_web_sm")
    found = mentions("spacy:en_core_web_sm", ["", "In a naïve mood,  Mary Smith moved to Canada."])
    assert found == [[], [("Mary Smith", "PERSON"), ("Canada", "GPE")]]


def test_flair(flair_tagger, capfd):
    texts = ["Dorvash is a home of Walter Quennell.", "", "\u200b Ivy Calloden  was\nborn in Kalemsar."]
    assert mentions(f"flair:{flair_tagger}", texts) == [
        [("Dorvash", "LOC"), ("Walter Quennell", "PER")],
        [],
        [("Ivy Calloden", "PER"), ("Kalemsar", "LOC")],
    ]
    assert capfd.readouterr().out == ""


@pytest.mark.parametrize("spec", ["", "spacy", "spacy:", "en_core_web_sm", "stanza:en"])
def test_bad_spec(spec):
    with pytest.raises(UrqaError, match="Give spacy:NAME or flair:NAME"):
        load_tagger(spec)


@pytest.mark.parametrize(("library", "extra"), [("spacy", "model"), ("flair", "flair")])
def test_missing_extra(monkeypatch, library, extra):
    for name in [library, f"{library}.data"]:
        monkeypatch.setitem(sys.modules, name, None)
    with pytest.raises(UrqaError, match=rf"pip install '\.\[{extra}\]'"):
        load_tagger(f"{library}:any")


@pytest.mark.parametrize("library", ["spacy", "flair"])
def test_a_file_that_is_no_model_gives_one_line(tmp_path, library):
    pytest.importorskip(library)
    path = tmp_path / "model.pt"
    path.write_text("not a model", encoding="utf-8")
    with pytest.raises(UrqaError, match=f"Cannot load {library}:") as raised:
        load_tagger(f"{library}:{path}")
    assert "\n" not in str(raised.value)


def test_missing_spacy_model():
    pytest.importorskip("spacy")
    with pytest.raises(UrqaError, match="spacy download xx_absent"):
        load_tagger("spacy:xx_absent")


def test_spacy_pipeline_without_entities():
    pytest.importorskip("spacy")
    with pytest.raises(UrqaError, match="no component that finds entities"):
        load_tagger("spacy:blank:en")


def test_importing_loads_no_library():
    code = "import sys, urqa.entity_types.ner; assert not {'spacy', 'flair', 'torch'} & sys.modules.keys()"
    subprocess.run([sys.executable, "-c", code], check=True)
