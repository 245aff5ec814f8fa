import os
import subprocess
import sys

import pytest

PROGRAM = """
import sys
from tracking_util.compiled import compiled

@compiled
def inverse(x):
    return 1 / x

@compiled
def twice_inverse(x):
    return 2 * inverse(x)

assert "numba" not in sys.modules
print(twice_inverse(4.0), twice_inverse(0.0), len(twice_inverse._dispatcher.stats.cache_hits))
"""


@pytest.mark.parametrize("writable", [True, False])
def test_it_compiles_when_called_and_keeps_the_result_where_it_can(tmp_path, writable):
    (program := tmp_path / "program.py").write_text(PROGRAM)
    if not writable:
        (tmp_path / "__pycache__").touch()  # a file in the folder's place stops even root
    environment = {**os.environ, "XDG_CACHE_HOME": str(program), "NUMBA_CACHE_DIR": ""}
    command = [sys.executable, "-W", "error::Warning:__main__", program]
    outputs = [
        subprocess.check_output(command, env=environment, text=True) for _ in range(1 + writable)
    ]
    assert outputs == ["0.5 inf 0\n", "0.5 inf 1\n"][: 1 + writable]


def test_a_change_in_another_file_is_not_hidden_by_what_was_kept(tmp_path):
    head = "from tracking_util.compiled import compiled\n"
    (program := tmp_path / "program.py").write_text(
        head + "from other import inner\n@compiled\ndef outer(): return inner()\nprint(outer())"
    )
    for constant, term in ((1, 0), (20, 0), (20, 300)):
        (tmp_path / "other.py").write_text(
            head + f"K = {constant}\n@compiled\ndef inner(): return K + {term}"
        )
        assert int(subprocess.check_output([sys.executable, program])) == constant + term
