import pytest

SPECIAL = {"cls_token": "<s>", "pad_token": "<pad>", "sep_token": "</s>"}


@pytest.fixture(scope="session")
def tiny_roberta(tmp_path_factory, sample):
    """The folder of a small RoBERTa with random weights, and a tokenizer made from the sample."""
    import torch
    from tokenizers import ByteLevelBPETokenizer
    from transformers import PreTrainedTokenizerFast, RobertaConfig, RobertaForQuestionAnswering

    folder = tmp_path_factory.mktemp("roberta")
    tokenizer = ByteLevelBPETokenizer(trim_offsets=True)
    texts = [text for record in sample for text in (record.question, *(each.text for each in record.paragraphs))]
    tokenizer.train_from_iterator(texts, 3000, show_progress=False, special_tokens=list(SPECIAL.values()))
    tokenizer.save(str(folder / "tokenizer.json"))
    PreTrainedTokenizerFast(tokenizer_file=str(folder / "tokenizer.json"), **SPECIAL).save_pretrained(folder)
    sizes = {"hidden_size": 32, "intermediate_size": 64, "num_hidden_layers": 2, "num_attention_heads": 2}
    config = RobertaConfig(vocab_size=3000, max_position_embeddings=514, initializer_range=0.1, **sizes)
    torch.manual_seed(0)
    RobertaForQuestionAnswering(config).save_pretrained(folder)
    return str(folder)
