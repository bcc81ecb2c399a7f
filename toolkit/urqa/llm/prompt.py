"""The message that an LLM gets about a record."""

from collections.abc import Mapping, Sequence

from urqa.core.errors import UrqaError
from urqa.core.record import Paragraph, Record
from urqa.runtime.files import TEMPLATES, Digest, StrPath, read_text

# Each message has a "role" and, as text, a "content".
Messages = Sequence[Mapping[str, str]]


class Prompt:
    """A Jinja template: the user's at `path`, or else the `bundled` one.

    Dataset text is put in as data, so whatever it holds is never run as a template.
    """

    def __init__(self, path: StrPath | None = None, bundled: str = "question") -> None:
        import jinja2.meta
        import jinja2.sandbox

        self._path = path or TEMPLATES / "prompts" / f"{bundled}.jinja"
        self.source = source = read_text(self._path)
        self.hash = str(Digest(source.encode()))[:12]
        # Support that was never asked for scores null, not zero.
        self.asks_for_support = "support" in source.lower()
        # A user's template may come from someone else. urqa's own need no sandbox, which takes most of the time.
        kind = jinja2.sandbox.SandboxedEnvironment if path else jinja2.Environment
        environment = kind(trim_blocks=True, lstrip_blocks=True, undefined=jinja2.StrictUndefined)
        try:
            self._template = environment.from_string(source)
        except jinja2.TemplateSyntaxError as error:
            raise UrqaError(f"{self._path}, line {error.lineno}: {error.message}") from error
        if "question" not in jinja2.meta.find_undeclared_variables(environment.parse(source)):
            raise UrqaError(f"{self._path} never asks the question. Put {{{{ question }}}} in it.")

    def messages(self, record: Record, **more: object) -> Messages:
        return [{"role": "user", "content": self.render(record, **more)}]

    def render(self, record: Record, **more: object) -> str:
        """The template sees the record's question and context, and no label that is not among `more`."""
        from jinja2 import TemplateError

        paragraphs = [
            Paragraph(one_line(paragraph.title), list(map(one_line, paragraph.sentences)))
            for paragraph in record.paragraphs
        ]
        given = {"question": one_line(record.question), "paragraphs": paragraphs, "segmented": record.segmented} | more
        try:
            return self._template.render(given).strip()
        except (TemplateError, TypeError) as error:
            *names, last = given
            raise UrqaError(f"{self._path}: {error}. A prompt can use {', '.join(names)} and {last}.") from error


def one_line(text: str) -> str:
    """With a line break of its own, a sentence could pass for a title, a numbered sentence or an instruction."""
    return " ".join(text.split())
