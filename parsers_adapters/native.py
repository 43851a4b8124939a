"""`native`: Numba for the loops that every build runs, without waiting for Numba on later runs.

Importing Numba and opening its cache takes longer than building from 10,000 sentences. So a function is compiled
once, as a C function, and its machine code is kept in the user's cache folder, from where LLVM alone loads it.
The price: it takes only arrays and numbers, returns an int or nothing, and cannot allocate or raise.
Other code uses `arrays.kernel`.
"""

import ctypes
import hashlib
import os
import re
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from threading import Lock
from typing import Any, TypeVar, cast

import numpy as np
from llvmlite import binding as llvm

from parsers_adapters.storage import Location

F = TypeVar("F", bound=Callable[..., Any])

# Of each argument: its dtype, its number of dimensions, and its stride if it is not contiguous.
Signature = tuple[tuple[str, int, int], ...]

LIBC = {"abort", "log", "log2", "memcpy", "memmove", "memset"}  # all that stored code may call
UNREACHED = r"@(?:Py\w+|numba_(?:gil_|unpickle|do_raise|runtime_)\w*|NRT_Free|NRT_MemInfo_call_dtor)\b"  # raise or free
_lock = Lock()


def native(function: F) -> F:
    return cast(F, _Native(function))


class _Native:
    def __init__(self, function: Callable[..., Any]) -> None:
        self._function = function
        self._loaded: dict[Signature, tuple[Callable[..., int], object]] = {}

    def __call__(self, *arguments: Any) -> int:
        kinds, values = [], []
        for each in arguments:
            if isinstance(each, np.ndarray):
                assert each.ndim == 1 or each.flags.c_contiguous
                kinds.append((each.dtype.str, each.ndim, 0 if each.flags.c_contiguous else each.strides[0]))
                values += [each.ctypes.data, *each.shape]
            else:
                kinds.append(("f8" if isinstance(each, float) else "i8", 0, 0))
                values.append(each if isinstance(each, float) else int(each))
        signature = tuple(kinds)
        with _lock:
            if signature not in self._loaded:
                self._loaded[signature] = self._load(signature)
        return self._loaded[signature][0](*values)  # ctypes releases the GIL

    @property
    def _numba_type_(self) -> Any:
        """Lets one native function call another."""
        import numba

        return numba.typeof(_jitted(self._function))

    def _load(self, signature: Signature) -> tuple[Callable[..., int], object]:
        """The function, and the object that owns its code."""
        types: list[Any] = []
        for dtype, dimensions, _ in signature:
            scalar = ctypes.c_double if dtype == "f8" else ctypes.c_int64
            types += [ctypes.c_void_p, *[ctypes.c_int64] * dimensions] if dimensions else [scalar]
        prototype = ctypes.CFUNCTYPE(ctypes.c_int64, *types)

        # Named by content, so that the code that Spark ships to executors finds what earlier runs compiled.
        key = repr((_source(self._function.__module__), _source(__name__), signature, _processor()))
        name = f"{self._function.__name__}_{hashlib.sha256(key.encode()).hexdigest()[:24]}"
        file = Location.of(Path(os.getenv("XDG_CACHE_HOME") or "~/.cache", "spark-thesaurus", name))
        with suppress(OSError):
            stored = file.read()
            if hashlib.sha256(stored[32:]).digest() == stored[:32]:
                engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), _machine())
                engine.add_object_file(llvm.ObjectFileRef.from_data(stored[32:]))
                engine.finalize_object()
                return prototype(engine.get_function_address(name)), engine

        compiled = _compile(self._function, signature)
        assembly = re.sub(rf"(?m)^(?:declare .*)?{UNREACHED}.*", "", compiled.inspect_llvm())
        module = llvm.parse_assembly(re.sub(UNREACHED, "@abort", assembly) + "declare void @abort()")
        module.get_function(compiled.native_name).name = name
        if all(each.name in LIBC or each.name.startswith("llvm.") for each in module.functions if each.is_declaration):
            code = _machine().emit_object(module)
            with suppress(OSError):  # without a cache folder, each run compiles
                file.write(hashlib.sha256(code).digest() + code)
        return prototype(compiled.address), compiled


def _compile(function: Callable[..., Any], signature: Signature) -> Any:
    """A C function that takes each array as a pointer and a shape."""
    import numba

    types, parameters, arguments = [], [], []
    for i, (dtype, dimensions, stride) in enumerate(signature):
        kind, shape = numba.from_dtype(np.dtype(dtype)), [f"n{i}_{axis}" for axis in range(dimensions)]
        types += [numba.types.CPointer(kind), *[numba.int64] * dimensions] if dimensions else [kind]
        parameters += [f"a{i}", *shape]
        value = f"carray(a{i}, ({', '.join(shape)},))" if dimensions else f"a{i}"
        arguments.append(f"as_strided({value}, (n{i}_0,), ({stride},))" if stride else value)
    call = f"function({', '.join(arguments)})"
    body = call if function.__annotations__["return"] is int else f"({call}, 0)[1]"
    names = {"function": _jitted(function), "carray": numba.carray, "as_strided": np.lib.stride_tricks.as_strided}
    entry = eval(f"lambda {', '.join(parameters)}: {body}", names | {"__name__": __name__})
    return numba.cfunc(numba.int64(*types), error_model="numpy")(entry)


@cache
def _jitted(function: Callable[..., Any]) -> Any:
    import numba

    return numba.njit(error_model="numpy", no_cpython_wrapper=True, no_cfunc_wrapper=True)(function)


@cache
def _source(module: str) -> bytes:
    loaded: Any = sys.modules[module]
    return hashlib.sha256(loaded.__loader__.get_data(loaded.__file__)).digest()


@cache
def _processor() -> tuple[str, str, str]:
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    features = ""
    with suppress(RuntimeError):  # LLVM cannot list them on every system
        features = llvm.get_host_cpu_features().flatten()
    return llvm.get_process_triple(), llvm.get_host_cpu_name(), features


def _machine() -> Any:
    triple, name, features = _processor()
    return llvm.Target.from_triple(triple).create_target_machine(name, features, opt=3, jit=True)
