"""Text in scripts that are written without spaces."""

from collections import Counter

import numpy as np

from parsers_adapters.base.errors import DtError
from parsers_adapters.base.strings import buffers, matches
from parsers_adapters.corpus.sentences import Sentences
from parsers_adapters.corpus.tokenizers import not_ascii

# Runs longer than the words of scripts that are written without spaces.
CLAUSE = r"[\p{Han}\p{Hiragana}\p{Katakana}ー]{7}|[\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]{20}"
MAX_CLAUSE_SHARE = 0.5
UNSEGMENTED = "lines without spaces between words"


def segmented(sentences: Sentences, dropped: Counter[str]) -> Sentences:
    """Leave out and count each line that is mostly such runs. A line that quotes a few stays."""
    forms = sentences.forms
    clauses = not_ascii(forms.values)
    clauses[clauses] = matches(forms.values.filter(clauses), CLAUSE)
    if not clauses.any():
        return sentences
    sizes = np.diff(buffers(forms.values)[1])
    sizes, starts = sizes.take(forms.codes), sentences.offsets[:-1]
    in_clauses, in_all = np.add.reduceat(sizes * clauses.take(forms.codes), starts), np.add.reduceat(sizes, starts)
    keep = in_clauses <= MAX_CLAUSE_SHARE * in_all
    if keep.all():
        return sentences
    dropped[UNSEGMENTED] += int(np.count_nonzero(~keep))
    return sentences.select(keep)


def check_segmented(dropped: Counter[str], sentences: int, skip_bad: bool) -> None:
    """Refuse a whole corpus that has lost more lines than the `sentences` that are left: those would be scraps."""
    if dropped[UNSEGMENTED] > sentences and not (skip_bad and sentences):
        raise DtError(
            f"The text has no spaces between its words in {dropped[UNSEGMENTED]:,} of "
            f"{dropped[UNSEGMENTED] + sentences:,} lines. "
            "Segment it first (for example with jieba for Chinese, fugashi for Japanese or PyThaiNLP for Thai), "
            "join the words with spaces, and pass --tokenizer whitespace."
        )
