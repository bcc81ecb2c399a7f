from .chat import Chat, Messages
from .params import more_room, parse_params, shown_params
from .replies import Reply, mostly_cut_off, read_reply
from .secrets import HIDDEN

__all__ = [
    "HIDDEN",
    "Chat",
    "Messages",
    "Reply",
    "more_room",
    "mostly_cut_off",
    "parse_params",
    "read_reply",
    "shown_params",
]
