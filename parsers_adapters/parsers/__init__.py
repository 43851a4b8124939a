"""The parsers. A new one takes a file in this folder and a line in the table."""

PARSERS: dict[str, str] = {}
