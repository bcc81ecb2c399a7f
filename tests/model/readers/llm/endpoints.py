from collections import Counter

from benchmarks.fake_server import completion
from urqa_model import EndpointReader, evaluate

KEY = "sk-test-4f9a1c77e2b04d55"
YES = completion("Answer: yes\nSupport: [1.1]")
SOON = {"Retry-After-Ms": "1"}


def run(server, *, limit=3, out=None, source="sample", **options):
    return evaluate(source, EndpointReader(server.url, "fake", **options), limit=limit, out=out)


def in_turn(*responses):
    """Each prompt gets these responses one after another, and then the last for good."""
    tries = Counter()

    def respond(request):
        tries[request.prompt] += 1
        return responses[min(tries[request.prompt], len(responses)) - 1]

    return respond


def written(folder):
    return "".join(path.read_text("utf-8") for path in folder.rglob("*") if path.is_file())
