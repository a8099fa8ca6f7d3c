import subprocess
import sys

import loadsift as ls
import pytest

QUICK = """
name = "quick"
window = { length = 256, per_recording = 4 }
scale = { method = "standard" }
model = { method = "ridge" }
features = [{ family = "time" }, { family = "frequency" }]
"""


@pytest.fixture(scope="session")
def quick():
    return QUICK


@pytest.fixture(scope="session")
def slow():
    """A recipe that would take minutes."""
    return QUICK.replace("per_recording = 4", "per_recording = 7") + 'denoise = { method = "eemd", trials = 20000 }'


@pytest.fixture(scope="session")
def drum(tmp_path_factory):
    return ls.simulate("drum", tmp_path_factory.mktemp("drum"), runs=5, seconds=2)


@pytest.fixture(scope="session")
def model(drum):
    return ls.train(drum, recipe=QUICK)


@pytest.fixture(scope="session")
def command():
    def run(*arguments):
        return subprocess.run([sys.executable, "-m", "loadsift", *map(str, arguments)], capture_output=True, text=True)

    return run
