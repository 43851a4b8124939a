"""What files hold beside their text: titles, and a terminal's codes."""

from collections import Counter

import pytest

from tests.corpora import PLAIN, SENTENCES, save, sentences, tokens

TAGGED, VERTICAL = tokens("{form}/{tag}", " ", after="\n"), tokens("{form}\t{tag}\t{lemma}")


@pytest.mark.parametrize(
    ("title", "content"),
    [
        ("My corpus, 2020\n", TAGGED),
        ("My corpus, 2020\n\n", VERTICAL),
        ("Corpus\t\t\n\t\t\n", VERTICAL),
        ("My corpus of 2020\n", tokens("{form} {tag}")),
        ("My corpus of 2020\n", tokens("{form}")),
    ],
    ids=["tagged", "vertical", "padded", "spaced", "one column"],
)
def test_a_title_is_left_out_and_counted(tmp_path, title, content):
    dropped = Counter()
    assert sentences(save(tmp_path, title + content), dropped) == SENTENCES
    assert dropped == {"title lines": 1}


def test_a_terminals_codes_are_no_tokens(tmp_path):
    link = "\x1b]8;;file:///a\x1b\\baker\x1b]8;;\a"
    colored = PLAIN.replace("The", "\x1b[1;31mT\x1b[0mhe\x1b(B\x1b[m").replace("baker", link)
    assert sentences(save(tmp_path, colored)) == SENTENCES
