"""Fusing an attempt's match and liveness scores into one. Nothing here reads a user's table."""

from livefuse.fusion.attempts import Attempts
from livefuse.fusion.model import Fusion
from livefuse.fusion.rule import Options
from livefuse.fusion.rules import RULES

__all__ = ["RULES", "Attempts", "Fusion", "Options"]
