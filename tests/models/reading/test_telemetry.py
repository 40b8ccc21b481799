import os
import subprocess
import sys


def test_onnx_runtime_is_told_not_to_report_before_it_loads():
    program = "import os, sys, claimstream.models.reading\n"
    program += "print(os.environ['ORT_DISABLE_TELEMETRY'], 'onnxruntime' in sys.modules)"
    clean = {name: value for name, value in os.environ.items() if name != "ORT_DISABLE_TELEMETRY"}
    assert subprocess.check_output([sys.executable, "-c", program], env=clean, text=True) == "1 False\n"
