"""For bench/senses.py."""

from dt.lexicon.wordnets.princeton import OTHER_ENDINGS as OTHER_ENDINGS
