"""`urqa-data`: one module per command, each a thin layer over a public function that it imports when it runs."""

from urqa.cli.shell import run


def main() -> None:
    run("Build debiased and adversarial splits of multi-hop QA datasets, audit them and score predictions.", __name__)
