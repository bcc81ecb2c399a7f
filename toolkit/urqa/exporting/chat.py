"""A training mix: each record as the prompt, and the reply that the prompt asks for."""

from collections import Counter
from collections.abc import Iterator, Mapping
from pathlib import Path

import msgspec

from urqa.core.errors import UrqaError
from urqa.core.record import Record, source_among
from urqa.core.split import NO_ANSWER, NO_GOLD_PARAGRAPH, UNANSWERABLE, Declaration, Skip
from urqa.core.version import VERSION
from urqa.datasets.metrics import normalize
from urqa.datasets.origins import Origins
from urqa.exporting.summary import Exported, ExportedSplit
from urqa.exporting.training_text import has_evaluation_text, training_splits
from urqa.formats.escaping import ascii_json
from urqa.formats.records import Source, stream_records
from urqa.formats.sources import expected_rows
from urqa.llm.prompt import Prompt, one_line
from urqa.llm.replies import Reply, read_reply
from urqa.runtime.files import Digest, StrPath
from urqa.runtime.folder import Folder
from urqa.runtime.logs import track
from urqa.runtime.parallel import forked, processes_for
from urqa.splits.registry import split_family
from urqa.suites.card import CARD, card_from
from urqa.suites.manifest import declared

MIX = "train.jsonl"

_NO_SUPPORT = Skip("the prompt asks for support, and none is labelled (give a --prompt that does not)")
_REPEATED = "an earlier example has the same prompt"


class _Example(msgspec.Struct):
    key: str
    source_key: str
    model_written: bool
    # The hash of the prompt.
    asked: str
    # The prompt and the reply.
    messages: msgspec.Raw


def write_mix(
    folder: Folder,
    location: StrPath | None,
    splits: Mapping[str, Source],
    names: list[str],
    prompt: Prompt,
    into: Exported,
) -> None:
    if "answer:" not in prompt.source.lower():
        raise UrqaError('The replies of a training mix open with "Answer:", so the --prompt has to ask for that line.')
    unwanted = {name: reason for name in names if (reason := _why_not(name, declared(location, name), splits))}
    scratch = {name: folder.scratch(str(number)) for number, name in enumerate(names) if name not in unwanted}
    file, origins, seen, model_written = folder.open(MIX), Origins(), set(), 0
    original: set[str] = set()
    size = sum(expected_rows(splits[name]) or 0 for name in scratch)
    with forked(lambda name: _write_examples(scratch[name], name, splits, prompt), processes_for(size)) as begin:
        waiting = {name: begin(name) for name in scratch}
        for name in track(names, "Writing the mix"):
            if name in unwanted:
                into.left_out[name] = unwanted[name]
                continue
            keys, found = waiting[name]()
            original |= keys
            origins.add(found)
            written, skips = 0, Counter[str]()
            for example in _take_examples(scratch[name]):
                if isinstance(example, str) or example.asked in seen:
                    skips[example if isinstance(example, str) else _REPEATED] += 1
                    continue
                seen.add(example.asked)
                source = source_among(original, example.key, example.source_key)
                row = {"id": f"{name}/{example.key}", "split": name, "source_id": source, "messages": example.messages}
                file.write(ascii_json(msgspec.json.encode(row)) + b"\n")
                written += 1
                model_written += example.model_written
            into.add(name, ExportedSplit(records=written, left_out=dict(skips.most_common())))
    header = {"configs": [{"config_name": "default", "data_files": [{"split": "train", "path": MIX}]}]}
    values = {"mix": into, "model_written": model_written, "prompt": prompt.hash, "version": VERSION}
    folder.write(CARD, card_from("export/chat_card.md", header, origins, **values))


def _why_not(name: str, declaration: Declaration | None, splits: Mapping[str, Source]) -> str | None:
    if declaration is None or declaration.kind == "original":
        return None
    if "answerable" not in declaration.keeps:
        return "its answers may not follow from its context"
    if "sentences" in declaration.keeps and split_family(name)[0] not in training_splits():
        return "it adds sentences, and urqa has no others for training"
    if "sentences" in declaration.keeps and "original" not in splits:
        return "it is made anew for training, which takes its whole suite"
    return None


def _write_examples(path: Path, name: str, splits: Mapping[str, Source], prompt: Prompt) -> tuple[set[str], Origins]:
    """Hand a split over in a file, each line an example or the reason for a skip. Only the original returns keys."""
    keys: set[str] = set()
    origins = Origins()
    with path.open("wb") as file:
        for record in _records(name, splits, keys):
            made = record if isinstance(record, Skip) else _example(record, prompt)
            if isinstance(record, Record) and isinstance(made, _Example):
                origins.see([record])
            file.write(ascii_json(msgspec.json.encode(made.reason if isinstance(made, Skip) else made)) + b"\n")
    return keys, origins


def _take_examples(path: Path) -> Iterator[_Example | str]:
    with path.open("rb") as file:
        yield from map(msgspec.json.Decoder(_Example | str).decode, file)
    path.unlink()


def _example(record: Record, prompt: Prompt) -> _Example | Skip:
    if isinstance(reply := _reply(record, prompt), Skip):
        return reply
    messages = prompt.messages(record.blind())
    asked = str(Digest(msgspec.json.encode(messages)))
    chat = msgspec.Raw(msgspec.json.encode([*messages, {"role": "assistant", "content": reply}]))
    return _Example(record.key, record.source_key, record.model_written is True, asked, chat)


def _records(name: str, splits: Mapping[str, Source], original: set[str]) -> Iterator[Record | Skip]:
    """A split that adds sentences is made again from the original, with the training sentences.

    The original itself leaves its keys in `original`.
    """
    family, seed = split_family(name)
    remade = training_splits().get(family) if "original" in splits else None
    for record in stream_records(splits["original" if remade else name]):
        if name == "original":
            original.add(record.key)
        made = _unfit(record) or (remade.make(record, seed or 0) if remade else [record])
        yield from [made] if isinstance(made, Skip) else made


def _unfit(record: Record) -> Skip | None:
    if not record.answer:
        return Skip(NO_ANSWER)
    if record.answerable is False:
        return Skip(UNANSWERABLE)
    if record.lacks_gold or record.dropped is not None or not record.paragraphs:
        return Skip(NO_GOLD_PARAGRAPH)
    if record.verified is False:
        return Skip("the rewrite is unverified")
    if has_evaluation_text(record):
        return Skip("it holds sentences that evaluation splits add")
    return None


def _reply(record: Record, prompt: Prompt) -> str | Skip:
    answer = one_line(record.answer or "")
    reply = f"Answer: {answer}"
    if prompt.asks_for_support:
        facts = record.facts or []
        if not facts or (record.by_title and any(fact.sentence is None for fact in facts)):
            return _NO_SUPPORT
        if any(record.sentence(fact) is None for fact in facts):
            return Skip("a supporting fact points at no sentence")
        places = [(fact.paragraph, fact.sentence if record.by_title else None) for fact in facts]
        cited = (".".join(str(number + 1) for number in place if number is not None) for place in places)
        reply += "\nSupport: " + ", ".join(f"[{place}]" for place in dict.fromkeys(cited))
    if normalize(read_reply(Reply(reply), record.blind()).answer or "") != normalize(answer):
        return Skip("its reply would be read as another answer")
    return reply
