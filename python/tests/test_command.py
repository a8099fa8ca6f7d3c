"""The command that the wheel installs, the examples and the stub."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import loadsift as ls
import pytest

ROOT = Path(__file__).parents[2]
EXAMPLES = sorted(ROOT.glob("examples/*.py"))


def test_the_command_keeps_its_exit_statuses(command):
    assert command("--version").stdout == f"loadsift {ls.__version__}\n"
    assert command("recipes", "no-such").returncode == 1
    assert command("train").returncode == 2


@pytest.mark.skipif(os.name != "posix", reason="it sends a signal")
def test_ctrl_c_ends_the_command(drum, slow, tmp_path):
    (recipe := tmp_path / "slow.toml").write_text(slow)
    arguments = [sys.executable, "-m", "loadsift", "train", drum, "--recipe", recipe, "-o", tmp_path / "model"]
    # Its notice shows that the command has begun.
    arguments += ["--resample", "2000"]
    listen = lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)  # noqa: E731
    with subprocess.Popen(arguments, stderr=subprocess.PIPE, preexec_fn=listen) as child:
        try:
            assert child.stderr.readline().startswith(b"note")
            child.send_signal(signal.SIGINT)
            assert child.wait(20) == -signal.SIGINT
        finally:
            child.kill()


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda path: path.name)
def test_an_example_runs(example, tmp_path):
    environment = os.environ | {"MPLBACKEND": "agg"}
    done = subprocess.run([sys.executable, example], cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert done.stdout


def test_the_stub_matches_the_native_module():
    arguments = [sys.executable, "-m", "mypy.stubtest", "loadsift._native", "--mypy-config-file", "pyproject.toml"]
    done = subprocess.run(arguments, cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout
