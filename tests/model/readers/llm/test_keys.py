import json
from importlib import import_module

import pytest

from benchmarks.fake_server import Response, serving
from tests.model.readers.llm.endpoints import KEY, YES, in_turn, run, written
from urqa import UrqaError
from urqa.llm.params import parse_params, shown_params
from urqa_model import EndpointReader, evaluate

openai = pytest.importorskip("openai")

AMBIENT = {
    "OPENAI_ORG_ID": "org-ambient1",
    "OPENAI_PROJECT_ID": "proj_ambient2",
    "OPENAI_ADMIN_KEY": "sk-admin-ambient3",
    "OPENAI_CUSTOM_HEADERS": "X-Gateway: ambient4\nUser-Agent: ambient5",
}


@pytest.fixture(autouse=True)
def ambient(monkeypatch):
    for name, value in {**AMBIENT, "OTHER_KEY": "other-0123456789"}.items():
        monkeypatch.setenv(name, value)


@pytest.fixture
def intercepted(monkeypatch):
    """The headers of each request. The transport is replaced, so no connection is made."""
    httpx = import_module(openai.DefaultHttpxClient.__mro__[1].__module__.partition(".")[0])
    sent = []

    def handle(self, request):
        sent.append(dict(request.headers))
        return httpx.Response(200, json=YES.body)

    monkeypatch.setattr(httpx.HTTPTransport, "handle_request", handle)
    return sent


@pytest.mark.parametrize(
    ("variable", "key"), [(None, "none"), ("OTHER_KEY", "other-0123456789"), ("OPENAI_API_KEY", KEY), ("UNSET", "none")]
)
def test_another_server_gets_only_the_named_variable(variable, key, monkeypatch):
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", AMBIENT["OPENAI_CUSTOM_HEADERS"] + "\nAuthorization: Bearer ambient6")
    with serving(in_turn(YES)) as server:
        run(server, limit=1, key_variable=variable)
    (request,) = server.requests
    assert request.authorization == f"Bearer {key}" and "ambient" not in str(request.headers)


@pytest.mark.parametrize("host", ["api.openai.com", "eu.api.openai.com"])
def test_openai_gets_its_own_variables_unless_one_is_named(host, intercepted):
    evaluate("sample", EndpointReader(f"https://{host}/v1", "a"), limit=1)
    evaluate("sample", EndpointReader(f"https://{host}/v1", "b", key_variable="OTHER_KEY"), limit=1)
    default, named = intercepted
    names = "authorization", "openai-organization", "openai-project"
    assert [default[name] for name in names] == [f"Bearer {KEY}", "org-ambient1", "proj_ambient2"]
    assert named["authorization"] == "Bearer other-0123456789" and "ambient" not in str(named)


@pytest.mark.parametrize(
    "url",
    [
        "http://api.openai.com/v1",
        "https://api.openai.com:8443/v1",
        "https://api.openai.com.example.test/v1",
        "https://example.test/api.openai.com/v1",
    ],
)
def test_a_url_that_only_resembles_openai_gets_nothing(url, intercepted):
    evaluate("sample", EndpointReader(url, "m"), limit=1)
    assert intercepted[0]["authorization"] == "Bearer none" and "ambient" not in str(intercepted)


def test_a_server_that_wants_a_key_says_how_to_send_one():
    with serving(in_turn(Response({}, 401))) as server, pytest.raises(UrqaError, match="pass --key-variable NAME"):
        run(server)


def test_a_redirect_is_followed_only_within_the_server():
    with serving(in_turn(YES)) as other:
        away = Response(b"", 307, {"Location": f"{other.url}/chat/completions"})
        with serving(in_turn(away)) as server, pytest.raises(UrqaError, match=f"a redirect to {other.url}"):
            run(server, key_variable="OTHER_KEY")
    assert not other.requests
    with serving(in_turn(Response(b"", 307, {"Location": "/v2"}), YES)) as server:
        assert run(server, limit=1, key_variable="OTHER_KEY").complete
    assert (server.requests[1].path, server.requests[1].authorization) == ("/v2", "Bearer other-0123456789")


def test_a_secret_param_is_sent_and_never_shown(cli, tmp_path):
    def echo(request):
        return (
            Response({"error": {"message": json.dumps(request.body["auth"])}}, 500) if len(request.prompt) % 2 else YES
        )

    with serving(echo) as server:
        options = ["--endpoint", server.url, "--model=m", "--retries=0", "--out=run", "--limit=8"]
        options += ["--verbose", "--param=api_key=hunter2", '--param=auth={"id": "hunter3"}']
        done = cli("urqa-model", "evaluate", "sample", *options, status=1, cwd=tmp_path)
    assert server.requests[0].body["api_key"] == "hunter2"
    assert '"api_key":"[key]"' in done.stdout and 'HTTP 500 ({"id": "[key]"})' in done.stdout
    assert "hunter" not in done.stdout + done.stderr + written(tmp_path)


@pytest.mark.parametrize(
    "option",
    [
        "apiKey=hunter2",
        "hf_token=hunter2",
        "aws_secret_access_key=hunter2",
        'extra_headers={"X-Team": "hunter2"}',
        'extra_body={"providers": [{"password": "hunter2"}]}',
        "user=sk-hunter2hunter2",
        "api_base=https://me:hunter2@example.test",
    ],
)
def test_a_secret_is_known_by_its_name_or_its_look(option):
    assert "hunter2" not in shown_params(parse_params([option]))


def test_fields_that_only_sound_secret_stay_in_the_signature():
    fields = {"max_tokens": 5, "stop_token_ids": [2], "eos_token": "</s>", "prompt_cache_key": "a", "top_k": 3}
    assert json.loads(shown_params(fields)) == fields


@pytest.mark.parametrize("option", ["api_key:hunter2", "api_key:hunter2==", "extra={api_key:hunter2}"])
def test_a_malformed_param_is_not_repeated(option):
    with pytest.raises(UrqaError) as raised:
        parse_params([option])
    assert "hunter2" not in str(raised.value)
