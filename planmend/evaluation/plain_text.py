"""Users' names, made safe to print on one line."""

import unicodedata

_REORDERING = {"LRE", "RLE", "LRO", "RLO", "PDF", "LRI", "RLI", "FSI", "PDI"}


def plain_text(text: str) -> str:
    """Put a space for what would end a line, steer a terminal or reorder the text after it."""
    if text.isprintable():
        return text
    return "".join(
        " "
        if unicodedata.category(c) in ("Cc", "Cs", "Zl", "Zp")
        or unicodedata.bidirectional(c) in _REORDERING
        else c
        for c in text
    )
