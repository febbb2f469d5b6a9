"""Run on a Dask cluster. Nothing here is imported unless a scheduler or a client is given."""

from importlib.util import find_spec

from hui_framework.errors import InputError
from hui_framework.support.pandas_gate import open_gate

open_gate()
if find_spec("distributed") is None:
    raise InputError('A cluster needs Dask. In a clone of hui, run: pip install ".[cluster]"')
