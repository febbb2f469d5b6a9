import os
import subprocess

import pytest

from support import HUI


@pytest.mark.slow
def test_a_first_run_compiles_side_by_side_and_leaves_nothing_to_compile(tmp_path):
    (tmp_path / "data.txt").write_text("1 2:5:2 3\n1:4:4\n")
    env = os.environ | {"HUI_CACHE_DIR": str(tmp_path / "cache"), "HUI_COMPILE_ALONE": ""}
    command = [*HUI, "mine", tmp_path / "data.txt"]
    first, second = (subprocess.run(command, env=env, capture_output=True) for _ in range(2))
    assert first.stdout == second.stdout == b"1 #UTIL: 6\n1 2 #UTIL: 5\n2 #UTIL: 3\n"
    assert b"Compiling" in first.stderr and not second.stderr
