"""`urqa-model`: one module per command, each a thin layer over a public function that it imports when it runs."""

from urqa.cli import run


def main() -> None:
    run("Train readers and score them, or an LLM endpoint, on every split of a suite.", __name__)
