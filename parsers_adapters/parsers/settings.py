"""How text is tagged and parsed. Each field is also a command-line option."""

from dataclasses import dataclass

from parsers_adapters.settings import Options


@dataclass(frozen=True, kw_only=True)
class ParserSettings(Options):
    pass
