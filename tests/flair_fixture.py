"""A tiny Flair tagger, trained on the spot because the real ones are downloads."""

import pytest

PEOPLE = ["Edmund Tarrowby", "Ivy Calloden", "Walter Quennell", "Maureen Ashgrove"]
PLACES = ["Aldersmouth", "Dorvash", "Kalemsar", "Norrskeda"]


@pytest.fixture(scope="session")
def flair_tagger(tmp_path_factory):
    """The path of a model, for `flair:PATH`, that tags PEOPLE as PER and PLACES as LOC in simple sentences."""
    pytest.importorskip("flair")
    import torch
    from flair.data import Dictionary, Sentence
    from flair.embeddings import OneHotEmbeddings
    from flair.models import SequenceTagger

    sentences = []
    for person in PEOPLE:
        for place in PLACES:
            born, village = Sentence(f"{person} was born in {place} ."), Sentence(f"{place} is a home of {person} .")
            for span, label in ((born[:2], "PER"), (born[5:6], "LOC"), (village[:1], "LOC"), (village[5:7], "PER")):
                span.add_label("ner", label)
            sentences += [born, village]
    vocabulary, tags = Dictionary(), Dictionary(add_unk=False)
    for token in (token for sentence in sentences for token in sentence):
        vocabulary.add_item(token.text)
    for tag in ("O", "B-PER", "E-PER", "S-LOC"):
        tags.add_item(tag)

    with torch.random.fork_rng():
        torch.manual_seed(0)
        embeddings = OneHotEmbeddings(vocabulary, embedding_length=16)
        model = SequenceTagger(embeddings, tags, "ner", use_rnn=False, use_crf=False, word_dropout=0, locked_dropout=0)
        optimizer = torch.optim.Adam(model.parameters(), lr=0.05)
        for _ in range(30):
            optimizer.zero_grad()
            model.forward_loss(sentences)[0].backward()
            optimizer.step()
            for sentence in sentences:
                sentence.clear_embeddings()
    path = tmp_path_factory.mktemp("flair") / "tagger.pt"
    model.save(path)
    return path
