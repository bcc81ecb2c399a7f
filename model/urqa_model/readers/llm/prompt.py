"""The message that an LLM gets for a record."""

from urqa.core import Paragraph, Record, UrqaError
from urqa.runtime import TEMPLATES, Digest, StrPath, read_text


class Prompt:
    """A Jinja template. Dataset text is put in as data, so whatever it holds is never run as a template."""

    def __init__(self, path: StrPath | None = None) -> None:
        import jinja2.meta
        import jinja2.sandbox

        self._path = path or TEMPLATES / "prompts" / "question.jinja"
        source = read_text(self._path)
        self.hash = str(Digest(source.encode()))[:12]
        # Support that was never asked for scores null, not zero.
        self.asks_for_support = "support" in source.lower()
        environment = jinja2.sandbox.SandboxedEnvironment(
            trim_blocks=True, lstrip_blocks=True, undefined=jinja2.StrictUndefined
        )
        try:
            self._template = environment.from_string(source)
        except jinja2.TemplateSyntaxError as error:
            raise UrqaError(f"{self._path}, line {error.lineno}: {error.message}") from error
        if "question" not in jinja2.meta.find_undeclared_variables(environment.parse(source)):
            raise UrqaError(f"{self._path} never asks the question. Put {{{{ question }}}} in it.")

    def render(self, record: Record) -> str:
        from jinja2 import TemplateError

        paragraphs = [
            Paragraph(_one_line(paragraph.title), list(map(_one_line, paragraph.sentences)))
            for paragraph in record.paragraphs
        ]
        try:
            return self._template.render(
                question=_one_line(record.question), paragraphs=paragraphs, segmented=record.segmented
            ).strip()
        except (TemplateError, TypeError) as error:
            raise UrqaError(f"{self._path}: {error}. A prompt can use question, paragraphs and segmented.") from error


def _one_line(text: str) -> str:
    # With a line break of its own, a sentence could pass for a title, a numbered sentence or an instruction.
    return " ".join(text.split())
