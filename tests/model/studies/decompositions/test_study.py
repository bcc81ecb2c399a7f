import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from urqa import UrqaError
from urqa_model import study_decompositions
from urqa_model.studies.decompositions.data import load_divisions
from urqa_model.studies.decompositions.results import Trial
from urqa_model.studies.decompositions.settings import StudySettings
from urqa_model.studies.decompositions.strategies import STRATEGIES
from urqa_model.studies.decompositions.trials import Outcomes

torch = pytest.importorskip("torch")
transformers = pytest.importorskip("transformers")
seq2seq = pytest.importorskip("urqa_model.studies.decompositions.seq2seq")

CPU = {"device": "cpu", "precision": "fp32"}


@pytest.fixture(scope="module")
def division():
    return load_divisions(["sample"], ["sample"], [], None)["hotpotqa"]


@pytest.fixture(scope="module")
def models(tmp_path_factory, division):
    """Folders with a tiny untrained T5 and BART, whose vocabulary is the sample's words."""
    from tokenizers import Tokenizer, models, pre_tokenizers, processors, trainers

    words = Tokenizer(models.WordLevel(unk_token="<unk>"))
    words.pre_tokenizer = pre_tokenizers.Whitespace()
    texts = [" ".join([e.question, e.target, *e.passages]) for e in division.train + division.test]
    words.train_from_iterator(texts, trainers.WordLevelTrainer(special_tokens=["<pad>", "</s>", "<unk>"]))
    words.post_processor = processors.TemplateProcessing(single="$A </s>", special_tokens=[("</s>", 1)])
    tokenizer = transformers.PreTrainedTokenizerFast(tokenizer_object=words, pad_token="<pad>", eos_token="</s>")
    shared = {"vocab_size": len(tokenizer), "d_model": 32, "pad_token_id": 0, "eos_token_id": 1}
    shared |= {"decoder_start_token_id": 0}
    sides = {"layers": 1, "attention_heads": 2, "ffn_dim": 32}
    sides = {f"{side}_{name}": value for name, value in sides.items() for side in ("encoder", "decoder")}
    configs = {
        "t5": transformers.T5Config(**shared, d_kv=16, d_ff=32, num_layers=1, num_heads=2, dropout_rate=0.05),
        "bart": transformers.BartConfig(**shared, **sides, init_std=0.2, forced_eos_token_id=None),
    }
    folder = tmp_path_factory.mktemp("models")
    for name, config in configs.items():
        torch.manual_seed(0)
        transformers.AutoModelForSeq2SeqLM.from_config(config).save_pretrained(folder / name)
        tokenizer.save_pretrained(folder / name)
    return folder


def answerer(model, strategy, **settings):
    settings = StudySettings(**{"epochs": 1, "learning_rate": 0.01, "max_answer_tokens": 6} | settings)
    return seq2seq.Seq2SeqAnswerer(
        Trial("hotpotqa", str(model), strategy, 0, 1), settings, seq2seq.study_runtime(**CPU)
    )


def toy(out, models, /, **options):
    defaults = {"strategies": ["implicit"], "seeds": [1, 2], "sizes": [], "limit": 3, "epochs": 1, **CPU}
    return study_decompositions("sample", out, hotpot="sample", **{"models": models / "t5"} | defaults | options)


def test_the_real_t5_takes_the_hops(division):
    (example,) = (e for e in division.train + division.test if "director of film Winter Postman born" in e.question)
    (steps,), truncated = answerer("google-t5/t5-small", "explicit", max_answer_tokens=16).answer([example])
    assert [(step.question, step.answer) for step in steps] == [
        ("who is the director of Winter Postman?", "Sindre Halvorsrud"),
        ("when was Sindre Halvorsrud born?", "21 April 1957"),
    ]
    assert truncated == 0


@pytest.mark.parametrize(("model", "strategy"), [("t5", "implicit"), ("bart", "no-decomposition")])
def test_fine_tuning_learns_the_answers(models, division, model, strategy):
    examples = [example for example in division.train if example.target.replace(" ", "").isalnum()][:3]
    reader = answerer(models / model, strategy, epochs=120)
    assert reader.fine_tune(examples) == 120
    assert [steps[-1].answer for steps in reader.answer(examples)[0]] == [example.target for example in examples]


def test_the_best_epoch_on_the_holdout_is_kept(models, division):
    reader = answerer(models / "t5", "no-decomposition", epochs=12, learning_rate=0.05, holdout=0.5)
    losses, measure = [], reader._holdout_loss
    reader._holdout_loss = lambda examples: losses.append(measure(examples)) or losses[-1]
    best = reader.fine_tune(division.train[:6])
    assert best == losses.index(min(losses)) + 1 < 12
    assert measure(division.train[:3]) == pytest.approx(min(losses))


def test_a_batch_has_the_same_loss_in_one_pass_as_in_several(models, division):
    reader, losses = answerer(models / "t5", "no-decomposition"), []
    for reader._training_tokens in (1, 10**6):
        losses.append(reader._holdout_loss(division.train[:8]))
    assert losses[0] == pytest.approx(losses[1], rel=1e-5)


def test_cut_inputs_are_counted(models, division):
    assert answerer(models / "t5", "explicit", max_input_tokens=20).answer(division.test[:5])[1] == 5


def test_the_command_runs_all_eight_strategies_on_both_datasets(cli, models, tmp_path):
    rows = ["question_id,question_text,decomposition,operators"]
    drop = {}
    for n in range(3):
        rows.append(f"DROP_dev_war_{n}_q,How many?,return films ;return number of #1,\"['select', 'aggregate']\"")
        pair = {"query_id": "q", "question": "How many?", "answer": {"number": str(n)}}
        drop[f"war_{n}"] = {"passage": f"He directed {n} films.", "qa_pairs": [pair]}
    (tmp_path / "break.csv").write_text("\n".join(rows), encoding="utf-8")
    (tmp_path / "drop.json").write_text(json.dumps(drop), encoding="utf-8")
    command = ["urqa-model", "study", "decompositions", "--qdmr=sample", "--qdmr=break.csv", "--hotpot=sample"]
    command += ["--drop=drop.json", "--out=study", "--model", models / "t5", "--limit=2", "--epochs=1", "--seed=1"]
    printed = cli(*command, "--size=1", "--precision=fp32", cwd=tmp_path).stdout
    assert "explicit-everything" in printed and "by training size" in printed
    assert "| explicit-everything |" in (tmp_path / "study" / "tables.md").read_text(encoding="utf-8")

    results = json.loads((tmp_path / "study" / "results.json").read_bytes())
    hotpot, drop = results["experiments"]
    for rows in (hotpot["zero_shot"], hotpot["fine_tuned"], drop["zero_shot"], drop["fine_tuned"]):
        assert [row["strategy"] for row in rows] == list(STRATEGIES)
    assert [row["size"] for row in hotpot["curve"]] == [0, 1, 2]
    (trial,) = (tmp_path / "study" / "trials").glob("drop.*.explicit.n1.seed1.json")
    first, second = json.loads(trial.read_bytes())["answers"][0]["steps"]
    assert (first["question"], second["question"]) == ("films?", f"number of {first['answer']}?")
    assert all(
        (tmp_path / "study" / name).read_bytes().startswith(b"\x89PNG")
        for name in ("strategies.png", "training-size.png")
    )


def test_an_interrupted_study_resumes_to_the_same_answers(models, tmp_path, monkeypatch):
    whole = toy(tmp_path / "whole", models)
    ran, run = [], Outcomes._run

    def interrupted(self, trial, *options):
        ran.append(trial)
        if len(ran) == 4:
            raise KeyboardInterrupt
        return run(self, trial, *options)

    monkeypatch.setattr(Outcomes, "_run", interrupted)
    with pytest.raises(KeyboardInterrupt):
        toy(tmp_path / "broken", models)
    assert toy(tmp_path / "broken", models) == whole
    assert len(ran) == 7 and len(set(ran)) == 6
    for path in (tmp_path / "whole" / "trials").glob("*.json"):
        assert path.read_bytes() == (tmp_path / "broken" / "trials" / path.name).read_bytes()
    with pytest.raises(UrqaError, match="epochs was 1, and is 2"):
        toy(tmp_path / "broken", models, epochs=2)
    with pytest.raises(UrqaError, match="the data's hash was"):
        toy(tmp_path / "broken", models, limit=4)


def test_two_workers_run_each_trial_once(models, tmp_path, monkeypatch):
    toy(tmp_path / "first", models)
    divisions = load_divisions(["sample"], ["sample"], [], 3)
    settings = StudySettings(epochs=1, learning_rate=3e-4)
    outcomes, ran = Outcomes(tmp_path / "first" / "trials", divisions, settings).done, []
    monkeypatch.setattr(Outcomes, "_run", lambda self, trial, *options: ran.append(trial) or outcomes[trial])
    workers = [Outcomes(tmp_path / "shared", divisions, settings) for _ in range(2)]
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda worker: worker.finish(list(outcomes), None, None), workers))
    assert len(ran) == len(outcomes) and workers[0].done == workers[1].done == outcomes


def test_zero_shot_trains_nothing(models, tmp_path):
    (experiment,) = toy(tmp_path, models, zero_shot=True, sizes=[1]).experiments
    assert len(experiment.zero_shot) == 2 and not experiment.fine_tuned and not experiment.curve


def test_bad_options_are_named_and_other_files_are_spared(models, tmp_path):
    transformers.BertConfig().save_pretrained(tmp_path / "bert")
    for options, message in [
        ({"models": tmp_path / "bert"}, "Give a seq2seq one"),
        ({"strategies": ["implied"]}, "no strategy called 'implied'"),
        ({"preset": "large"}, "no preset called 'large'"),
        ({"epochs": 0}, "Bad training setting"),
        ({"precision": "fp16"}, "overflows"),
    ]:
        with pytest.raises(UrqaError, match=message):
            toy(tmp_path / "study", models, **options)
    (tmp_path / "results.json").write_text("mine", encoding="utf-8")
    with pytest.raises(UrqaError, match="not written by urqa"):
        toy(tmp_path, models)
    assert (tmp_path / "results.json").read_text(encoding="utf-8") == "mine"
