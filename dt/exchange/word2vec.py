"""Dense spaces in word2vec's format."""

import logging

from dt.models import open_model
from dt.vectors import Vectors
from parsers_adapters.errors import DtError
from parsers_adapters.storage import PathLike

log = logging.getLogger("dt")


def export_word2vec(
    path: PathLike, output: PathLike, *, binary: bool = False, overwrite: bool = False
) -> dict[str, int]:
    """Write a dense space's vectors, and return their number and dimensions."""
    model = open_model(path)
    vectors = model if isinstance(model, Vectors) else getattr(model, "vectors", None)
    if not isinstance(vectors, Vectors):
        raise DtError(f"{path} has no dense vectors. Make a space that has them with `dt space`.")
    try:
        vectors.write(output, binary=binary, overwrite=overwrite)
    except OSError as error:
        raise DtError(f"Cannot write {output}: {error}") from None
    terms, dimensions = vectors.matrix.shape
    log.info("Wrote %s vectors of %d dimensions to %s.", f"{terms:,}", dimensions, output)
    return {"terms": terms, "dimensions": dimensions}
