"""The exported tasks run in the real tools, send urqa's prompts, and give the scores that `evaluate` gives."""

import json
import zlib
from zipfile import ZipFile

import pytest
from msgspec.structs import replace

import urqa
import urqa_model
from benchmarks.fake_server import completion, serving
from tests.exporting import tools
from urqa.formats.predictions.inspect_log import _member
from urqa.llm import Prompt
from urqa.suites.manifest import find_splits

AWKWARD = 'Who wrote {{ 7 * 7 }} {prompt} in "Zoë\'s" $HOME?'


def replies(suite):
    """A reply to each prompt of the suite: right or wrong, in several forms."""
    records = [record for path in find_splits(suite).values() for record in urqa.read_records(path)]
    answers = {Prompt().render(record.blind()): record.answer for record in records}
    forms = [
        "Answer: {}\nSupport: [1.1], [2.1]",
        "<think>Answer: no idea</think>\n**Answer:** {}\nSupport: [2.1]",
        "Answer: probably {}\nSupport: [1.2] [99.1]",
        "Answer: nobody",
        "{}",
    ]
    return lambda request: completion(forms[zlib.crc32(request.prompt.encode()) % 5].format(answers[request.prompt]))


def own_lm_eval_scores(logs):
    (results,) = logs.glob("*/results_*.json")
    scores = json.loads(results.read_bytes())["results"]["urqa_original"]
    return {name: scores[f"{name},none"] for name in ("em", "f1")}


def own_inspect_scores(logs):
    (log,) = logs.glob("*urqa-original*.eval")
    with ZipFile(log) as archive:
        results = _member(log, archive, archive.getinfo("header.json"))["results"]
    return {score["name"]: score["metrics"]["mean"]["value"] for score in results["scores"]}


@pytest.mark.parametrize(
    ("target", "program", "run", "options", "own_scores"),
    [
        ("lm-eval", "lm_eval", tools.lm_eval, "--output_path logs", own_lm_eval_scores),
        ("inspect", "inspect", tools.inspect, "--log-dir logs", own_inspect_scores),
    ],
    ids=["lm-eval", "inspect"],
)
def test_the_logs_score_as_evaluate_does(target, program, run, options, own_scores, sample, cli, tmp_path):
    pytest.importorskip("openai")
    if not tools.program(program):
        pytest.skip(f"{program} is neither in URQA_EVAL_TOOLS nor on PATH")
    suite, records = (
        tmp_path / "suite",
        [replace(sample[0], id="007", question=AWKWARD, answer="1999-01-02"), *sample[1:8]],
    )
    urqa.debias(records, suite, sets=["add2"], seeds=[1])
    urqa.probe(records, suite, sets=["drop-hop"])
    cli("urqa-data", "export", suite, "--out", tmp_path / "elsewhere", "--for", target)
    (tmp_path / "elsewhere").rename(tmp_path / target)

    with serving(tools.with_model(replies(suite))) as server:
        run(tmp_path, server, options)
        theirs = {json.dumps(request.body["messages"], sort_keys=True) for request in server.requests}
        server.requests.clear()
        reader = urqa_model.EndpointReader(server.url, "fake", cache=tmp_path / "cache")
        expected = urqa_model.evaluate(suite, reader)
        assert theirs == {json.dumps(request.body["messages"], sort_keys=True) for request in server.requests}

    results = urqa.score(suite, tmp_path / "logs")
    assert results.complete and len(results.splits) == 3
    assert [(s.name, s.n, s.scores) for s in results.splits] == [(s.name, s.n, s.scores) for s in expected.splits]
    original = results.splits[0].scores
    assert 0 < original["em"] < original["f1"] < 100
    assert own_scores(tmp_path / "logs") == pytest.approx({name: original[name] / 100 for name in ("em", "f1")})
