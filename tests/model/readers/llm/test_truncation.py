import pytest

import urqa
from benchmarks.fake_server import Response, completion, serving
from tests.model.readers.llm.endpoints import run
from urqa.core.prediction import Failure
from urqa.llm.access import Access

pytest.importorskip("openai")


def counting(report):
    """A server at which each word is a token, and which reports `report(tokens)`."""

    def respond(request):
        usage = report(len(request.prompt.split()))
        if isinstance(usage, Response):
            return usage
        return completion("Answer: yes", usage={"prompt_tokens": usage} if isinstance(usage, int) else usage)

    return respond


def failed(server, sizes):
    """The sizes of the prompts that fail."""
    requests = [[{"role": "user", "content": "word " * size}] for size in sizes]
    replies = dict(Access(endpoint=server.url, concurrency=1, retries=0).model("m").replies(requests))
    assert len(replies) == len(sizes)
    return [size for at, size in enumerate(sizes) if isinstance(replies[at], Failure)]


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize(
    ("context", "cut_to", "sizes"),
    [
        (4096, 4096, [1500, 2048, 4090, 4095, 4097, 4100, 4110]),
        (2048, 2048, [1900, 2050]),
        (2048, 2047, [2060]),
        (4096, 2050, [1500, 2049, 3000, 4000, 4097, 4200]),
        (4096, 2050, [*range(4100, 4120)]),
        (3333, 3333, [3000, 3340, 3350]),
        (3333, 3333, [*range(3340, 3346)]),
        (3333, 3333, [9000]),
    ],
)
def test_exactly_the_truncated_prompts_fail_until_the_server_is_mended(context, cut_to, sizes, order):
    sizes = sizes[::order]
    too_long = [size for size in sizes if size > context]
    with serving(counting(lambda tokens: tokens if tokens <= context else cut_to)) as server:
        assert failed(server, sizes) == too_long
        assert len(server.requests) <= len(sizes) + 2
        assert failed(server, too_long[:1]) == too_long[:1]
        server.respond = counting(lambda tokens: tokens)
        server.requests.clear()
        assert failed(server, sizes) == []
    assert set(too_long) <= {len(request.prompt.split()) for request in server.requests}


@pytest.mark.parametrize(
    "report",
    [
        pytest.param(lambda tokens: tokens, id="plain"),
        pytest.param(lambda tokens: tokens // 2, id="efficient tokenizer"),
        pytest.param(lambda tokens: tokens // 64 * 64, id="whole blocks"),
        pytest.param(lambda tokens: None, id="no usage"),
        pytest.param(lambda tokens: 100, id="constant"),
        pytest.param(lambda tokens: {"prompt_tokens": 256, "cache_read_input_tokens": tokens - 256}, id="cache apart"),
        pytest.param(lambda tokens: tokens if tokens <= 4096 else Response({}, 400), id="refuses long prompts"),
    ],
)
def test_an_honest_server_raises_no_alarm(report):
    sizes = [4096, 1024, 2048, 4095, *range(3000, 3040), 4096]
    with serving(counting(report)) as server:
        assert failed(server, sizes) == []
    assert len(server.requests) <= len(sizes) + 4


def test_a_server_that_leaves_out_the_start_that_it_had_cached_raises_no_alarm():
    def respond(request):
        words = request.prompt.split()
        known = max([0, *(len(r.prompt.split()) for r in server.requests[:-1] if r.prompt[:9] == request.prompt[:9])])
        return completion("Answer: yes", usage={"prompt_tokens": len(words) - known})

    with serving(respond) as server:
        assert failed(server, range(1000, 6000, 256)) == []


def test_a_suspect_reply_that_cannot_be_checked_is_not_scored():
    with serving(counting(lambda tokens: 2048 if len(server.requests) == 1 else Response({}, 503))) as server:
        assert failed(server, [2100]) == [2100]


def test_truncation_of_the_longer_split_is_not_a_drop(tmp_path):
    urqa.debias("sample", tmp_path / "suite", seeds=[1], sets=["add2"])
    with serving(counting(lambda tokens: tokens)) as server:
        run(server, source=tmp_path / "suite", limit=20, concurrency=1, cache=tmp_path / "first")
        sizes = [len(request.prompt.split()) for request in server.requests]
        context = max(sizes[:20]) + 1
        server.respond = counting(lambda tokens: min(tokens, context))
        results = run(server, source=tmp_path / "suite", limit=20)
    cut = sum(size >= context for size in sizes[20:40])
    assert not results.complete and results.splits[0].failed == 0
    assert results.notes[0].startswith(f"{cut} failed: the server truncated the prompt to {context} tokens")
