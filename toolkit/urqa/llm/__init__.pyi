from .access import Access, Model
from .batch import Awaited
from .bills import Bill, prompt_tokens
from .params import more_room, parse_params, shown_params
from .prompt import Messages, Prompt
from .replies import Reply, mostly_cut_off, read_reply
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
    "more_room",
    "mostly_cut_off",
    "parse_params",
    "prompt_tokens",
    "read_reply",
    "shown_params",
]
