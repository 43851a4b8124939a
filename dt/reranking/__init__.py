"""`dt build --rerank`: a second opinion on each term's neighbors, from the words around the term.

`text` keeps the corpus for a second pass, `windows` counts and weighs the words near each term, `vectors` reduces
those to a short vector, and `rescoring` ranks the candidates of the overlap by the `formula`.
"""
