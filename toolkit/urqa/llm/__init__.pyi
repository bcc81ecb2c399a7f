from .access import Access, Model
from .batch import Awaited
from .bills import Bill, prompt_tokens
from .params import more_room, parse_params, shown_params
from .prompt import Messages, Prompt
from .replies import Reply, cut_off_failures, read_reply
from .secrets import HIDDEN

__all__ = [
    "HIDDEN",
    "Access",
    "Awaited",
    "Bill",
    "Messages",
    "Model",
    "Prompt",
    "Reply",
    "cut_off_failures",
    "more_room",
    "parse_params",
    "prompt_tokens",
    "read_reply",
    "shown_params",
]
