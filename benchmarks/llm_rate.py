"""Requests per second against a server with fixed latency, as a share of the ideal rate.

    python -m benchmarks.llm_rate [--latency SECONDS] [--concurrency N]

The installed command runs a suite of the sample against a server on loopback. Time runs from the first request to the
last reply, so it holds the pauses between splits, the cache, the journal and the scoring, but not Python's start-up.
"""

import argparse
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import urqa
from benchmarks.fake_server import Request, Response, completion, serving


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--latency", type=float, default=0.5)
    parser.add_argument("--concurrency", type=int, default=32)
    options = parser.parse_args()

    def respond(request: Request) -> Response:
        usage = {"prompt_tokens": len(request.prompt) // 4}
        return completion("Answer: yes\nSupport: [1.1], [2.1]", delay=options.latency, usage=usage)

    with TemporaryDirectory() as folder, serving(respond) as server:
        urqa.debias("sample", Path(folder, "suite"))
        command = [str(Path(sys.executable).with_name("urqa-model")), "evaluate", "suite", "--out", "run"]
        command += ["--endpoint", server.url, "--model", "fake", "--cache", "cache"]
        subprocess.run([*command, f"--concurrency={options.concurrency}"], cwd=folder, check=True, capture_output=True)
    times = [request.time for request in server.requests]
    rate, ideal = len(times) / (max(times) - min(times) + options.latency), options.concurrency / options.latency
    print(f"{len(times):,} requests at {rate:.1f} a second: {rate / ideal:.1%} of the ideal {ideal:.1f}")


if __name__ == "__main__":
    main()
