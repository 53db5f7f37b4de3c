"""The colours that the page and the plots share. They are told apart without red-green vision."""

from matplotlib import colormaps
from matplotlib.colors import to_hex

AGENT_COLORS = ("#0a7bc2", "#e07b00", "#009e73", "#cc79a7", "#8a6bd1", "#56b4e9", "#8c8c8c")
HEAT = colormaps["YlGnBu"]


def shade(level: float) -> tuple[str, str]:
    """Return the heat map's colour for a level from 0 to 1, and one for text on it."""
    return to_hex(HEAT(float(level))), "#ffffff" if level > 0.6 else "#14171a"
