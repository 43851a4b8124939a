"""Vector spaces. `bow`, `dm` and `translation` each build one kind, and `Space` opens any of them."""

from dt.spaces.space import Space

__all__ = ["Space"]
