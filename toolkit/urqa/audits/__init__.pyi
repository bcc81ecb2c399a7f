from .plots import image_of, position_plots
from .position import audit_position
from .summary import SHORTCUTS

__all__ = ["SHORTCUTS", "audit_position", "image_of", "position_plots"]
