"""Compiling a kernel and all that it calls as one unit. This file and `references` reach into Numba's compiler.

Left alone, Numba gives every function wrappers for Python and C, optimises it with all its callees and emits machine
code for it. It does so again for each of its callers, and for each constant that it is called with.
"""

import gc
from collections.abc import Callable, Mapping
from functools import cached_property
from typing import Any

from llvmlite.binding import create_new_module_pass_manager
from numba.core import compiler, types
from numba.core.caching import FunctionCache
from numba.core.codegen import JITCodeLibrary
from numba.core.registry import CPUDispatcher
from numba.core.runtime import rtsys
from numba.core.typed_passes import NopythonRewrites

from claimstream.models.compiling import TALLY
from claimstream.models.references import Reference, referred


class _Library(JITCodeLibrary):  # type: ignore[misc]
    def _optimize_functions(self, module: Any) -> None:
        """Only tidy up. The whole unit is optimised in full once it is linked."""
        module.data_layout = self._codegen._data_layout
        passes = create_new_module_pass_manager()
        passes.add_sroa_pass()
        passes.add_simplify_cfg_pass()
        passes.add_dead_code_elimination_pass()
        passes.add_refprune_pass()
        passes.run(module, self._codegen._pass_builder())


class _Unemitted(_Library):
    """LLVM code that waits to be linked into an entry's, and is optimised there."""

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True


class _Flags(compiler.Flags):  # type: ignore[misc]
    """They are in the key of every look-up of an operator, and Numba would gather them anew for each."""

    @cached_property
    def _key(self) -> dict[str, object]:
        return dict(super().values(), no_cpython_wrapper=None)  # entries and callees share what was looked up

    def values(self) -> dict[str, object]:
        return self._key


class _Compiler(compiler.Compiler):  # type: ignore[misc]
    def compile_extra(self, function: Callable[..., Any]) -> Any:
        self.state.flags = _Flags(self.state.flags)
        collecting = gc.isenabled()
        gc.disable()  # or it walks the compiler's millions of objects again and again
        try:
            with TALLY.compiling(function):
                return super().compile_extra(function)
        finally:
            if collecting:
                gc.enable()

    def define_pipelines(self) -> Any:
        state, flags = self.state, self.state.flags
        flags.no_compile = flags.no_cpython_wrapper
        library = _Unemitted if flags.no_cpython_wrapper else _Library
        state.library = library(state.targetctx.codegen(), state.func_id.func_qualname)
        state.library.enable_object_caching()
        (pipeline,) = super().define_pipelines()
        if not flags.nrt:  # what allocates nothing has no array expressions to fuse
            pipeline.passes = [step for step in pipeline.passes if step[0] is not NopythonRewrites]
            pipeline.finalize()
        return [pipeline]


def _general(kind: Any) -> Any:
    """The type that a callee is compiled for. Numba's arithmetic widens an int32 anyway."""
    return types.int64 if kind == types.int32 else referred(types.unliteral(kind))


class _Callee(CPUDispatcher):  # type: ignore[misc]
    """A kernel as other kernels see it."""

    def get_call_template(self, arguments: Any, named: Any) -> Any:
        return super().get_call_template(tuple(map(_general, arguments)), {k: _general(named[k]) for k in named})

    def add_overload(self, result: Any) -> None:
        if Reference.MARK in str(result.signature.return_type):
            raise TypeError(f"{self.__name__} returns a tuple of arrays that it only has the address of")
        result = result._replace(entry_point=result.fndesc)  # it has no address, and any key will do
        self.targetctx.insert_user_function(result.entry_point, result.fndesc, [result.library])
        self.overloads[tuple(result.signature.args)] = result


class _Cache(FunctionCache):  # type: ignore[misc]
    def load_overload(self, signature: Any, context: Any) -> Any:
        """Numba would first import all that it can compile, and SciPy. Machine code needs only the allocator."""
        rtsys.initialize(context)
        with self._guard_against_spurious_io_errors():
            return self._load_overload(signature, context)


class Entry(CPUDispatcher):  # type: ignore[misc]
    """A kernel as Python sees it: with machine code, which is cached on disk."""

    def __init__(self, function: Callable[..., Any], **options: object) -> None:
        options |= {"nopython": True, "no_cfunc_wrapper": True}
        super().__init__(function, targetoptions=options, pipeline_class=_Compiler)
        self._cache = _Cache(function)
        TALLY.declared += 1

    @cached_property
    def callee(self) -> _Callee:
        options = self.targetoptions | {"no_cpython_wrapper": True}
        return _Callee(self.py_func, targetoptions=options, pipeline_class=_Compiler)

    @property
    def _numba_type_(self) -> Any:
        return types.Dispatcher(self.callee)


class Choice(CPUDispatcher):  # type: ignore[misc]
    """To a kernel that calls it, this is the entry for the class of its first argument."""

    def __init__(self, entries: Mapping[type, Any]) -> None:
        def only_for_kernels() -> None: ...

        super().__init__(only_for_kernels, targetoptions={"nopython": True})
        self._entries = entries

    def get_call_template(self, arguments: Any, named: Any) -> Any:
        return self._entries[arguments[0].instance_class].callee.get_call_template(arguments, named)

    def get_overload(self, arguments: Any) -> Any:
        return self._entries[arguments[0].instance_class].callee.get_overload(arguments)
