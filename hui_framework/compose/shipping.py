"""Send an algorithm to another process, with the plugins that only this one has."""

import annotationlib
import pickle
import sys
from contextlib import ExitStack
from importlib import metadata
from types import ModuleType

import cloudpickle

from hui_framework.compose.algorithm import Algorithm
from hui_framework.compose.config import load_algorithm
from hui_framework.compose.registry import installed_packages
from hui_framework.errors import InputError
from hui_framework.jit.reach import Reach, is_library


def pack(algorithm: Algorithm) -> bytes:
    """Loose plugins travel as their code, with all that it reaches. Others go by name."""
    components = [choice.component for choice in (*algorithm.choices(), *algorithm.on_call)]
    loose = [component for component in components if not installed_packages([component])]
    reached = Reach(*(function for component in loose for function in component.all_code()))
    for function in reached.functions:
        try:
            annotationlib.get_annotations(function)
        except NameError:  # imported only for a type checker, and cloudpickle would evaluate it
            as_text = annotationlib.Format.STRING
            function.__annotations__ = annotationlib.get_annotations(function, format=as_text)
    with ExitStack() as registered:
        for module in _loose_modules({function.__module__ for function in reached.functions}):
            cloudpickle.register_pickle_by_value(module)
            registered.callback(cloudpickle.unregister_pickle_by_value, module)
        try:
            return bytes(cloudpickle.dumps((algorithm.as_document(), loose)))
        except (pickle.PicklingError, TypeError) as error:
            raise InputError(
                f"{' or '.join(map(str, loose))} cannot be sent to another process: {error}. Make "
                "that object inside prepare, or install the plugin as a package."
            ) from None


def _loose_modules(names: set[str]) -> list[ModuleType]:
    names = {name for name in names if not is_library(name) and name in sys.modules}
    names -= {name for name in names if name.split(".")[0] in ("hui_framework", "hui_plugins")}
    installed = metadata.packages_distributions() if names else {}
    return [sys.modules[name] for name in names if name.split(".")[0] not in installed]


def unpack(parcel: bytes) -> Algorithm:
    return load_algorithm(*pickle.loads(parcel))
