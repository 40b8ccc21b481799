import shutil
import subprocess
import sys

import models.compiled


def test_a_cached_kernel_follows_a_change_in_another_file(tmp_path):
    package = tmp_path / "models"
    package.mkdir()
    shutil.copy(models.compiled.__file__, package)
    (package / "__init__.py").touch()
    head = "from models.compiled import leaf\n"
    (package / "caller.py").write_text(f"{head}from models import callee\n@leaf\ndef f(): return callee.g()\n")
    for answer in ("1", "22"):
        (package / "callee.py").write_text(f"{head}@leaf\ndef g(): return {answer}\n")
        line = [sys.executable, "-c", "from models.caller import f; print(f())"]
        assert subprocess.check_output(line, cwd=tmp_path, text=True).strip() == answer
