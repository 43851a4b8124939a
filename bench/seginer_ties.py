"""Seginer's attachment scores under each way of choosing a root among words that reach equally many others.

usage: python bench/seginer_ties.py TREEBANK SEGINER_MODEL
"""

import random
import sys
from functools import partial

from eval import attachment

as_tree, chance = attachment.as_tree, random.Random(0)
ORDERS = {
    "rightmost": lambda size: list(range(size)),  # the rule of `dt eval attachment`
    "leftmost": lambda size: list(reversed(range(size))),
    "by lot": lambda size: chance.sample(range(size), size),
}


def renumbered_tree(order, size, links):
    """`as_tree` prefers the highest number, so other numbers for the tokens give another rule."""
    numbers = order(size)
    heads = as_tree(size, [(numbers[head], numbers[dependent]) for head, dependent in links])
    tokens = {number: token for token, number in enumerate(numbers)}
    return [tokens.get(heads[number], attachment.ROOT) for number in numbers]


treebank, model = sys.argv[1:]
for rule, order in ORDERS.items():
    attachment.as_tree = partial(renumbered_tree, order)
    for row in attachment.evaluate_attachment(treebank, parser_model=model):
        if row["parser"] == "seginer":
            scores = " / ".join(f"{100 * row[measure]:.1f}" for measure in ("directed", "undirected", "ned"))
            print(f"{rule}\t{row['length']}\t{scores}")
