"""The two rounds of requests: one to write each question's chain down, and a blind one for each new question."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from msgspec.structs import replace

from urqa.annotating.blind import blind_request, judged
from urqa.annotating.by_rule import with_rules
from urqa.annotating.checks import checked_draft
from urqa.annotating.drafts import draft_request, read_draft
from urqa.annotating.renamed import renamed
from urqa.chains.comparisons.questions import compares
from urqa.chains.sources import chain_of
from urqa.core.annotation import Annotation, Rewrite
from urqa.core.chain import NOT_CHECKED
from urqa.core.prediction import Failure
from urqa.core.record import Record
from urqa.core.split import Skip
from urqa.llm.access import Model
from urqa.llm.batch import Awaited
from urqa.llm.bills import Bill, prompt_tokens
from urqa.llm.completions import Declined
from urqa.llm.prompt import Messages, Prompt
from urqa.llm.replies import Reply
from urqa.runtime.logs import log, track
from urqa.runtime.parallel import for_each

FAILED = "the request failed"
DECLINED = "the model or a filter declined the request"


@dataclass
class Rounds:
    writer: Model
    verifier: Model
    prompt: Prompt
    verifier_prompt: Prompt
    yes: bool
    # How many requests the annotations rest on, paid for now or earlier.
    requests: int = 0
    # The keys of the records that another run should ask about again, and the reasons.
    incomplete: set[str] = field(default_factory=set)
    failures: Counter[str] = field(default_factory=Counter)

    def annotations(self, records: Sequence[Record]) -> list[Annotation]:
        drafts = self._drafts(records)
        places = [(at, records[at], rewrite) for at, draft in enumerate(drafts) for rewrite in _unchecked(draft)]
        for at, draft in enumerate(drafts):
            if new := renamed(records[at], draft):
                asked = Rewrite(
                    question=new.question, answer=new.answer or "", aliases=new.answer_aliases or [], doubt=NOT_CHECKED
                )
                drafts[at] = replace(draft, renamed=asked)
                places.append((at, new, asked))
        requests = [
            blind_request(self.verifier_prompt, record, rewrite.question, renamed=rewrite is drafts[at].renamed)
            for at, record, rewrite in places
        ]
        if requests:
            self.verifier.announce(self.verifier.bill(requests), yes=True)
        for position, reply in self._replies(self.verifier, requests, "Verifying"):
            at, record, rewrite = places[position]
            if isinstance(reply, Failure):
                outcome = replace(rewrite, doubt=self._failed(record, reply))
            else:
                outcome = judged(record, rewrite, drafts[at], reply)
            drafts[at] = _with(drafts[at], rewrite, outcome)
        self.verifier.wait()
        return drafts

    def _drafts(self, records: Sequence[Record]) -> list[Annotation]:
        requests = [draft_request(self.prompt, record) for record in records]
        bill, later = self.writer.bill(requests), self._expected(records)
        self.writer.announce(bill, yes=self.yes, later=later.requests * bill.requests // max(len(records), 1))
        if bill.requests == len(records) > 0:
            log.info("The blind checks should then take %s.", later)
        drafts = [Annotation()] * len(records)
        for at, reply in self._replies(self.writer, requests, "Writing chains"):
            draft = Skip(self._failed(records[at], reply)) if isinstance(reply, Failure) else read_draft(reply)
            if isinstance(draft, Skip):
                drafts[at] = Annotation(skipped=draft.reason)
            else:
                drafts[at] = with_rules(records[at], checked_draft(records[at], draft))
        return drafts

    def _expected(self, records: Sequence[Record]) -> Bill:
        """A question for each hop, and one for an inversion."""

        def sizes(record: Record) -> list[int]:
            hops = len(chain.links) if (chain := chain_of(record)) else max(len(record.gold), 2)
            size = prompt_tokens(blind_request(self.verifier_prompt, record, record.question))
            return [size] * (hops + compares(record))

        return Bill.of(size for each in for_each(sizes, records) for size in each)

    def _replies(self, model: Model, requests: list[Messages], doing: str) -> Iterator[tuple[int, Reply | Failure]]:
        self.requests += len(requests)
        return track(model.replies(requests), doing, len(requests))

    def _failed(self, record: Record, failure: Failure) -> str:
        if isinstance(failure, Declined):
            return DECLINED
        if not isinstance(failure, Awaited):
            self.incomplete.add(record.key)
            self.failures[failure.reason] += 1
        return FAILED


def _unchecked(annotation: Annotation) -> list[Rewrite]:
    rewrites = [*annotation.hops, annotation.inversion]
    return [rewrite for rewrite in rewrites if rewrite and rewrite.doubt == NOT_CHECKED]


def _with(annotation: Annotation, old: Rewrite, new: Rewrite) -> Annotation:
    if annotation.inversion is old:
        return replace(annotation, inversion=new)
    if annotation.renamed is old:
        return replace(annotation, renamed=new)
    return replace(annotation, hops=[new if hop is old else hop for hop in annotation.hops])
