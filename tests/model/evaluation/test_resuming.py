"""A run resumes for the system that made it, and for no other."""

import json
import os
import re
import subprocess
import sys
from types import ModuleType

import pytest

from urqa import UrqaError
from urqa.runtime.files import Digest, write_json
from urqa_model import FunctionReader, evaluate

PREAMBLE = """
import contextlib, dataclasses, enum, functools, os, pathlib, re, threading
import numpy as np
import urqa
from urqa_model import Reader

def passing(function):
    @functools.wraps(function)
    def wrapper(record):
        return function(record)
    return wrapper

def say(record, word):
    return word

class Base(Reader):
    def __init__(self, word=None):
        self.word, self.client = word, threading.Lock()
    def settings(self):
        return {"model": "mine"}
    def answer(self):
        return self.word
    def predict(self, records):
        return ((at, urqa.Prediction(answer=self.answer())) for at in range(len(records)))
"""

# Each defines a `system` that answers WORD.
SYSTEMS = {
    "body": "system = lambda record: urqa.Prediction(answer=WORD)",
    "partial": "system = functools.partial(say, word=WORD)",
    "positional partial": "system = functools.partial(lambda word, record: word, WORD)",
    "default": "system = lambda record, word=WORD: word",
    "keyword default": "system = lambda record, *, word=WORD: word",
    "closure": "system = (lambda word: lambda record: word)(WORD)",
    "nested closure": "system = (lambda word: lambda record: [word for _ in 'a'][0])(WORD)",
    "decorated": "system = passing(lambda record: WORD)",
    "library decorator": "class Timed(contextlib.nullcontext, contextlib.ContextDecorator): pass\n"
    "system = Timed()(lambda record: WORD)",
    "cached helper": "helper = functools.cache(lambda: WORD)\nsystem = lambda record: helper()",
    "global": "config = {'words': [WORD]}\nsystem = lambda record: config['words'][0]",
    "helper's global": "word = WORD\nhelper = lambda: word\nsystem = lambda record: helper()",
    "own module": "config = type(os)('config')\nconfig.word = WORD\nsystem = lambda record: config.word",
    "attribute": "def system(record): return system.word\nsystem.word = WORD",
    "set": "words = {WORD, 'zebra', 'zoo', 'zulu'}\nsystem = lambda record: min(words)",
    "pattern": "pattern = re.compile(WORD)\nsystem = lambda record: pattern.pattern",
    "array": "words = np.array([WORD])\nsystem = lambda record: str(words[0])",
    "enum": "class Word(enum.Enum): A = WORD\nsystem = lambda record: Word.A.value",
    "bound method": "@dataclasses.dataclass(slots=True)\nclass S:\n word: str\n def f(self, record): return self.word\n"
    "system = S(WORD).f",
    "callable": "class S:\n word = property(lambda self: WORD)\n def __call__(self, record): return self.word\n"
    "system = S()",
    "reader's code": "class S(Base):\n def answer(self): return WORD\nsystem = S()",
    "reader's state": "system = Base(WORD)",
}


def make(source, word="yes"):
    module = ModuleType("mine")
    exec(compile(PREAMBLE + source.replace("WORD", repr(word)), "mine", "exec", dont_inherit=True), vars(module))
    return module.system


def run(system, out, limit=2):
    return evaluate("sample", system, out=out, limit=limit)


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def predicted(folder):
    return len((folder / "journal/predictions.jsonl").read_bytes().strip().splitlines())


@pytest.mark.parametrize("source", SYSTEMS.values(), ids=SYSTEMS)
def test_the_same_system_resumes_and_another_is_refused(tmp_path, source):
    run(make(source), tmp_path)
    before = contents(tmp_path)
    with pytest.raises(UrqaError, match="other code or values"):
        run(make(source, "no"), tmp_path)
    assert contents(tmp_path) == before
    run(make(source), tmp_path, limit=3)
    assert predicted(tmp_path) == 3


def test_functions_that_differ_have_different_signatures():
    assert len({run(make(SYSTEMS["partial"], word), None).signature for word in ("yes", "yes", "no")}) == 2


def test_every_system_resumes_in_a_new_process(tmp_path):
    script = "import json, sys\nfrom urqa_model import evaluate\n"
    script += "for name, source in json.load(sys.stdin).items():\n"
    script += "    exec(source)\n    evaluate('sample', system, out=name, limit=int(sys.argv[1]))"
    sources = json.dumps({name: PREAMBLE + source.replace("WORD", "'yes'") for name, source in SYSTEMS.items()})
    for limit in "12":
        environment = os.environ | {"PYTHONHASHSEED": limit}
        command = [sys.executable, "-c", script, limit]
        done = subprocess.run(command, input=sources, cwd=tmp_path, env=environment, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
    assert [predicted(tmp_path / name) for name in SYSTEMS] == [2] * len(SYSTEMS)


@pytest.mark.parametrize(
    ("source", "unseen"),
    [
        ("system = lambda record: os.environ.get('ANSWER', WORD)", "os._Environ"),
        ("system = lambda record: WORD if record else open('prompt.txt').read()", "open()"),
        ("path = pathlib.Path('prompt.txt')\nsystem = lambda record: WORD if record else path.read_text()", "pathlib"),
        ("client = threading.Lock()\nsystem = lambda record: client and WORD", "lock"),
        ("def system(record):\n import socket\n return WORD", "socket"),
        ("deep = []\nfor _ in range(5000): deep = [deep]\nsystem = lambda record: deep and WORD", "too deeply"),
    ],
)
def test_what_cannot_be_compared_resumes_only_on_the_users_word(tmp_path, source, unseen):
    run(system := make(source), tmp_path)
    with pytest.raises(UrqaError, match=rf"{re.escape(unseen)}.*cannot compare") as refusal:
        run(system, tmp_path)
    (version,) = re.findall(r"FunctionReader\(function, version='(\w+)'\)", str(refusal.value))
    for limit in (3, 4):
        run(FunctionReader(make(source), version=version), tmp_path, limit)
    assert predicted(tmp_path) == 4


def test_a_named_function_is_known_by_its_name_and_version(tmp_path):
    results = run(FunctionReader(lambda record: "yes", name="rag", version="1"), tmp_path)
    assert "model:rag" in results.signature and "version:1" in results.signature
    assert run(FunctionReader(lambda record: 1 / 0, name="rag", version="1"), tmp_path) == results
    for name, version, message in (("rag", "2", "version was 1"), ("x", "1", "model was rag"), ("rag", None, "was 1")):
        with pytest.raises(UrqaError, match=message):
            run(FunctionReader(lambda record: "yes", name=name, version=version), tmp_path)


def test_a_reader_with_a_version_is_known_by_its_class_and_settings(tmp_path):
    source = "class NAME(Base):\n def settings(self): return {'version': '1'}\nsystem = NAME(WORD)"
    results = run(make(source.replace("NAME", "A")), tmp_path)
    assert run(make(source.replace("NAME", "A"), "no"), tmp_path) == results
    with pytest.raises(UrqaError, match="code was A, and is B"):
        run(make(source.replace("NAME", "B")), tmp_path)


def test_what_a_system_changes_in_itself_does_not_stop_it_but_what_the_user_changes_does(tmp_path):
    asked, config = [], {"word": "yes"}

    def system(record):
        asked.append(record.id)
        if len(asked) == 2:
            raise KeyboardInterrupt
        return config["word"]

    with pytest.raises(KeyboardInterrupt):
        run(system, tmp_path)
    assert run(system, tmp_path).settings["code"] == run(system, tmp_path, limit=3).settings["code"]
    assert len(asked) == 4
    config["word"] = "no"
    with pytest.raises(UrqaError, match="other code or values"):
        run(system, tmp_path)


@pytest.mark.parametrize("kind", ["partial", "default", "closure", "global", "bound method", "reader's state"])
def test_no_value_reaches_the_run_or_a_message(tmp_path, kind):
    source = SYSTEMS[kind] + "\ninner = system\nsystem = lambda record: inner and 'yes'"
    run(make(source, "sk-first"), tmp_path)
    with pytest.raises(UrqaError) as refusal:
        run(make(source, "sk-second"), tmp_path)
    assert "sk-" not in str(refusal.value)
    assert not any(b"sk-first" in content for content in contents(tmp_path).values())


@pytest.mark.parametrize("plain", [True, False])
def test_a_run_of_the_first_release_resumes_only_for_a_function_that_uses_nothing_else(tmp_path, plain):
    system = (lambda record: record.question) if plain else (lambda record, word="yes": word)
    run(system, tmp_path)
    code = system.__code__
    old = str(Digest(repr((code.co_code, code.co_names, list(map(repr, code.co_consts)))).encode()))[:12]
    header = json.loads((tmp_path / "journal/settings.json").read_bytes())
    del header["code"]
    write_json(tmp_path / "journal/settings.json", header | {"settings": {"model": "<lambda>", "code": old}})
    if not plain:
        with pytest.raises(UrqaError, match=f"version='{old}'"):
            run(system, tmp_path)
    run(system if plain else FunctionReader(system, version=old), tmp_path, limit=3)
    assert predicted(tmp_path) == 3


def test_a_run_whose_settings_hold_an_absolute_path_resumes_and_loses_it(tmp_path):
    source = "class S(Base):\n def settings(self): return {'model': '/home/ann/weights'}\nsystem = S(WORD)"
    run(make(source), tmp_path)
    header = json.loads((tmp_path / "journal/settings.json").read_bytes())
    write_json(tmp_path / "journal/settings.json", header | {"settings": {"model": "/home/ann/weights"}, "code": None})
    run(make(source), tmp_path, limit=3)
    assert predicted(tmp_path) == 3
    assert not any(b"/home/ann" in content for content in contents(tmp_path).values())
