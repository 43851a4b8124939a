"""Blocks as bytes for a draft: small, and safe to read again, since they can hold data but no code."""

import io
import pickle
from collections import Counter, defaultdict
from dataclasses import is_dataclass
from typing import Any

import numpy as np
import pyarrow as pa

from parsers_adapters.base.arrays import Ints, offsets_of
from parsers_adapters.base.strings import buffers

OWN_PACKAGES = ("dt", "parsers_adapters")
CONTAINERS = {("collections", kind.__name__): kind for kind in (Counter, defaultdict)}
SIZE_BYTES = 8


def pack(value: object) -> bytes:
    """`value` is made of plain values, this project's dataclasses, arrays of integers and `Strings`."""
    stream = io.BytesIO()
    _Packer(stream, pickle.HIGHEST_PROTOCOL).dump(value)
    return stream.tell().to_bytes(SIZE_BYTES) + bytes(pa.compress(stream.getbuffer(), "zstd", asbytes=True))


def unpack(packed: bytes) -> Any:
    content = pa.decompress(packed[SIZE_BYTES:], int.from_bytes(packed[:SIZE_BYTES]), "zstd", asbytes=True)
    return _Unpacker(io.BytesIO(content)).load()


class _Packer(pickle.Pickler):
    def reducer_override(self, value: object) -> Any:
        if isinstance(value, np.ndarray):
            return _widen, _narrow(value)
        if isinstance(value, pa.LargeStringArray):
            data, offsets = buffers(value)
            return _strings, (offsets[1:] - offsets[:-1], data[offsets[0] : offsets[-1]].tobytes())
        return NotImplemented


class _Unpacker(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        if (module, name) in CONTAINERS:
            return CONTAINERS[module, name]
        if module.partition(".")[0] in OWN_PACKAGES and "." not in name:
            found = super().find_class(module, name)
            if found in (_widen, _strings) or (is_dataclass(found) and "__call__" not in dir(found)):
                return found
        raise pickle.UnpicklingError(f"{module}.{name} has no place in a block.")


def _narrow(numbers: Ints) -> tuple[bytes, str, str, tuple[int, ...]]:
    """Counts and codes mostly fit in a byte or two."""
    signed = numbers.min(initial=0) < 0
    narrow = numbers.dtype if signed else np.min_scalar_type(numbers.max(initial=0))
    return numbers.astype(narrow).tobytes(), narrow.str, numbers.dtype.str, numbers.shape


def _widen(data: bytes, narrow: str, wide: str, shape: tuple[int, ...]) -> Ints:
    return np.frombuffer(data, narrow).astype(wide).reshape(shape)


def _strings(lengths: Ints, data: bytes) -> Any:
    return pa.LargeStringArray.from_buffers(len(lengths), pa.py_buffer(offsets_of(lengths)), pa.py_buffer(data))
