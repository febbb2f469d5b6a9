"""Load a loose plugin file, always as it is on disk now."""

import linecache
import sys
import types
from collections.abc import Sequence
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from importlib.util import module_from_spec
from pathlib import Path

from hui_framework.errors import HuiError, InputError, plugin_failure
from hui_framework.support.pandas_gate import open_gate

_loading: set[Path] = set()


class _SourceOnlyLoader(SourceFileLoader):
    """Python trusts a .pyc whose source has the same size and second, which a quick edit keeps."""

    def get_code(self, fullname: str) -> types.CodeType:
        return self.source_to_code(self.get_data(self.path), self.path)


class _Neighbours:
    """Finds the modules that lie beside a plugin, after everything that is installed."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.loaded: list[str] = []

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: types.ModuleType | None = None
    ) -> ModuleSpec | None:
        if path is None:
            installed = PathFinder.find_spec(name)
            beside = installed and installed.origin and Path(installed.origin).resolve()
            if name in sys.stdlib_module_names or (
                beside and self.folder not in (beside.parent, beside.parent.parent)
            ):
                return None
        elif name.partition(".")[0] not in self.loaded:
            return None
        spec = PathFinder.find_spec(name, path or [str(self.folder)])
        if spec:
            self.loaded.append(name)
            if isinstance(spec.loader, SourceFileLoader) and spec.origin:
                spec.loader = _SourceOnlyLoader(name, spec.origin)
        return spec


def load_plugin_file(path: Path) -> types.ModuleType:
    """Run the file. Modules beside it that it imports are read afresh too."""
    open_gate()
    try:
        source = path.read_bytes()
    except OSError as error:
        raise InputError(f"Cannot read the plugin {path}: {error.strerror}.") from None
    if path.resolve() in _loading:
        raise InputError(
            f'{path} loads itself as a plugin. Put its commands under if __name__ == "__main__":'
        )
    name = f"hui_plugin_{path.stem}"
    module = module_from_spec(ModuleSpec(name, _SourceOnlyLoader(name, str(path.resolve()))))
    module.__file__ = str(path.resolve())
    sys.modules[module.__name__] = module
    neighbours = _Neighbours(path.resolve().parent)
    PathFinder.invalidate_caches()
    linecache.checkcache()
    _loading.add(path.resolve())
    sys.meta_path.insert(0, neighbours)
    # Its neighbours can be found only while it loads, so none of its imports may wait.
    usual_filter = sys.get_lazy_imports_filter()
    sys.set_lazy_imports_filter(lambda by, *_: by not in (module.__name__, *neighbours.loaded))
    try:
        exec(compile(source, module.__file__, "exec", dont_inherit=True), vars(module))
    except HuiError:
        raise
    except (Exception, SystemExit) as error:
        raise plugin_failure(f"The plugin {path} did not load", error) from error
    finally:
        _loading.discard(Path(module.__file__))
        sys.set_lazy_imports_filter(usual_filter)
        sys.meta_path.remove(neighbours)
        for neighbour in neighbours.loaded:
            sys.modules.pop(neighbour, None)
    return module
