"""`dt build --rerank`: further opinions on the neighbors that the overlap proposes.

`text` keeps the corpus for more passes, `windows` counts and weighs the words near each term, and `vectors` reduces
those to short vectors. `kin` pools the vectors of a word's forms, `profiles` stores what is known of each term, and
`rescoring` ranks by the `formula`.
"""
