"""The tables of docs/results/speed.md: each command and its Python function against its baseline, as whole processes.

    python -m benchmarks.speed [--size N]... [--only NAME]... [--format NAME]... [--repeats N]

Run it on an idle machine. The largest size needs 20 GB of temporary space.
"""

import shutil
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import typer

from benchmarks.heldout import data_path
from benchmarks.timing import Arguments, Timing, baseline, installed, python, timed

ROOT = Path(__file__).parents[1]
# An input's name, its file, and the format of the suite that is built from it.
FORMATS = {
    "JSON": ("dev.json", "official"),
    "JSON Lines": ("dev.jsonl", "jsonl"),
    "Parquet": ("dev.parquet", "parquet"),
}
SIZES = (60, 12_576, 125_760)
PROBES = ("closed-book", "gold-only", "drop-hop", "gold-apart", "counterfactual", "sub-questions", "rivals-cut")


@dataclass(frozen=True)
class Case:
    """`command` and `function` write to `out`. The baselines, whose times are added up, may read what they wrote."""

    name: str
    command: str
    function: str
    baselines: Callable[[Path], list[Arguments]]
    formats: tuple[str, ...] = tuple(FORMATS)


def round_trip(folder: Path, pattern: str = "out/*.json") -> list[Arguments]:
    return [baseline("round_trip", *sorted(folder.glob(pattern)))]


def plain_build(folder: Path) -> list[Arguments]:
    rest = [f"out/{name}.json" for name in ("original", "balanced.seed1", "rivals.seed1", "adversarial")]
    debias = baseline("plain_debias", "dev.json", "out/plain", "1")
    return [debias, baseline("round_trip", *rest), baseline("plain_audit", "dev.json")]


def official_scores(folder: Path) -> list[Arguments]:
    return [baseline("official_score", f"official/{path.name}", path) for path in folder.glob("predictions/*.json")]


def plain_prompts(folder: Path) -> list[Arguments]:
    return [baseline("plain_prompts", *(f"official/{path.name}" for path in folder.glob("predictions/*.json")))]


def cases() -> Iterator[Case]:
    def writing(name: str, command: str, options: str = "", keywords: str = "", **rest: object) -> Case:
        line = f"urqa-data {command} {{input}} --out out --format {{format}} {options}"
        call = f"urqa.{command}('{{input}}', 'out', format='{{format}}', {keywords})"
        return Case(name, line, call, **{"baselines": round_trip} | rest)  # type: ignore[arg-type]

    yield writing("debias", "debias", baselines=lambda _: [baseline("plain_debias", "dev.json", "plain")])
    yield writing("build, one seed", "build", "--seed 1", "seeds=[1]", baselines=plain_build)
    yield writing("adversarial", "adversarial")
    yield writing("probe, one seed", "probe", "--seed 1", "seeds=[1]")
    for command, name in (("debias", "balanced"), ("debias", "rivals"), *(("probe", name) for name in PROBES)):
        options, keywords = f"--set {name}", f"sets=['{name}']"
        if name in ("balanced", "counterfactual", "rivals", "rivals-cut"):
            options, keywords = f"--seed 1 {options}", f"seeds=[1], {keywords}"
        yield writing(f"{name} alone", command, options, keywords, formats=("JSON",))
    yield Case(
        "audit-bias",
        "urqa-data audit-bias {input}",
        "urqa.audit_bias('{input}')",
        lambda _: [baseline("plain_audit", "dev.json")],
    )
    yield Case(
        "score, one file",
        "urqa-data score {input} predictions/original.json",
        "urqa.score('{input}', 'predictions/original.json')",
        lambda _: [baseline("official_score", "dev.json", "predictions/original.json")],
    )
    yield Case(
        "score, seven splits",
        "urqa-data score {format} predictions --out out",
        "urqa.score('{format}', 'predictions', out='out')",
        official_scores,
    )
    yield Case(
        "report, seven splits",
        "urqa-data report {format}-run --out out/report.html",
        "urqa.report('{format}-run', out='out/report.html')",
        lambda folder: round_trip(folder, "official/*.json"),
    )
    yield Case(
        "corpus, seven splits",
        "urqa-data corpus {format} --out out",
        "urqa.corpus('{format}', 'out')",
        lambda _: [baseline("pool", "official", "plain")],
        ("JSON",),
    )
    for target in ("lm-eval", "chat"):
        line, call = (
            f"urqa-data export official --out out --for {target}",
            f"urqa.export('official', 'out', '{target}')",
        )
        yield Case(f"export for {target}, seven splits", line, call, plain_prompts, ("JSON",))
    yield Case(
        "annotate, first batch",
        "urqa-data annotate dev.json --out out/annotations.jsonl --model any --batch out/batch",
        "\nwith suppress(urqa.RepliesAwaited): urqa.annotate('dev.json', 'out/a.jsonl', model='any', batch='out/b')",
        lambda _: [baseline("plain_prompts", "dev.json")],
        ("JSON",),
    )
    yield Case(
        "evaluate a function, seven splits",
        "urqa-model evaluate official --model system.py:answer --out out",
        "import system, urqa_model; urqa_model.evaluate('official', system.answer, out='out')",
        official_scores,
        ("JSON",),
    )
    yield Case(
        "evaluate --dry-run, seven splits",
        "urqa-model evaluate official --model any --batch out --budget 2000 --dry-run",
        "import urqa_model as m; m.plan('official', m.EndpointReader(None, 'any', batch='out'), budget=2000)",
        lambda folder: round_trip(folder, "official/*.json"),
        ("JSON",),
    )


def fixed_cases() -> Iterator[Case]:
    """Those whose input has one size."""
    yield Case("--help", "urqa-data --help", "", lambda _: [python("pass")], ("JSON",))
    hotpot = [str(data_path(f"hotpotqa/{name}.json")) for name in ("train", "dev_distractor", "dev_gold_present")]
    r4c = [str(data_path(f"r4c/{name}.json")) for name in ("train", "dev_csf")]
    options = " ".join([*(f"--hotpot {path}" for path in hotpot), *(f"--r4c {path}" for path in r4c)])
    yield Case(
        "build-hotpot-small",
        f"urqa-data build-hotpot-small {options} --out out",
        f"urqa.build_hotpot_small({hotpot}, {r4c}, 'out')",
        lambda _: [baseline("round_trip", *hotpot, *r4c)],
        ("JSON",),
    )


def rows(case: Case, folder: Path, size: str, formats: Sequence[str], repeats: int) -> Iterator[list[str]]:
    def clear(*names: str) -> None:
        for name in names:
            shutil.rmtree(folder / name, ignore_errors=True)

    def best(command: Arguments, *written: str) -> Timing:
        return min(clear(*written) or timed(command, folder) for _ in range(repeats))

    for name in formats:
        source, format = FORMATS[name]
        call, line = (text.format(input=source, format=format) for text in (case.function, case.command))
        function = best(python(f"import urqa; from contextlib import suppress; {call}"), "out") if call else None
        command = best(installed(*line.split()), "out")
        if name == "JSON":
            reads_output = case.name != "debias"
            plain = [best(one, *(() if reads_output else ("out", "plain"))) for one in case.baselines(folder)]
            seconds, megabytes = sum(one.seconds for one in plain), max(one.megabytes for one in plain)
        yield [
            *(case.name, size, name, f"{command.seconds:.2f}"),
            f"{function.seconds:.2f}" if function else "",
            *(f"{seconds:.2f}", f"{seconds / command.seconds:.1f}", f"{command.megabytes:,.0f}", f"{megabytes:,.0f}"),
        ]
        clear("out", "plain")


def main(
    size: list[int] | None = None, only: list[str] | None = None, format: list[str] | None = None, repeats: int = 3
) -> None:
    """Each figure is the best of `repeats` runs. JSON always runs, since the baselines read it."""
    print(
        "| Job | Records | Format | Command (s) | Function (s) | Baseline (s) | Ratio | Peak (MB) | Baseline's (MB) |"
    )
    print(f"|{'---|' * 3}{'--:|' * 6}")
    formats = [name for name in FORMATS if name in ("JSON", *(format or FORMATS))]
    for count in (0, *(size or SIZES)):
        wanted = [case for case in (cases() if count else fixed_cases()) if case.name.startswith(tuple(only or [""]))]
        suites = [
            FORMATS[name][1] for name in formats if any("seven splits" in c.name or "score" in c.name for c in wanted)
        ]
        with TemporaryDirectory() as folder:
            if count:
                # In a process of its own, because a child's peak memory starts from its parent's.
                timed(python(f"from benchmarks.inputs import prepare; prepare({folder!r}, {count}, {suites})"), ROOT)
            for case in wanted:
                if count == 12_576 or not case.name.endswith(" alone"):
                    names = [name for name in formats if name in case.formats]
                    for row in rows(case, Path(folder), f"{count:,}" if count else "", names, repeats):
                        print(f"| {' | '.join(row)} |", flush=True)


if __name__ == "__main__":
    typer.run(main)
