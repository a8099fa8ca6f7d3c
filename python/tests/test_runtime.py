"""The GIL, Ctrl-C, fork and memory. Each test runs a script in a process of its own."""

import os
import subprocess
import sys
import textwrap

import pytest

PRELUDE = """
import os, signal, threading, time
import numpy as np
import loadsift as ls
x = np.random.default_rng(0).standard_normal(20_000)
"""
# Each would take minutes.
LONG_CALLS = [
    "ls.emd(np.tile(x, 50), sifts=100_000)",
    "ls.eemd(x, trials=100_000, sifts=100, threads=1)",
    "ls.ceemdan([x, x], trials=1000, sifts=10_000)",
    "ls.vmd(x, tol=0, max_iter=10_000_000)",
]


def run(script, **environment):
    command = [sys.executable, "-c", PRELUDE + textwrap.dedent(script)]
    done = subprocess.run(command, capture_output=True, text=True, timeout=60, env=os.environ | environment)
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


@pytest.mark.parametrize("call", LONG_CALLS)
def test_ctrl_c_ends_a_long_call(call):
    """The signal comes from a Python thread, which runs only if the call releases the GIL."""
    script = f"""
        signal.signal(signal.SIGINT, signal.default_int_handler)
        threading.Timer(0.3, signal.raise_signal, [signal.SIGINT]).start()
        try:
            {call}
        except KeyboardInterrupt:
            print(len(ls.ceemdan(x, trials=2, max_imfs=3).modes))
    """
    assert run(script) == "3"


@pytest.mark.parametrize("executor", ["None", "ThreadPoolExecutor(1)"])
def test_training_shows_progress_and_answers_ctrl_c(executor, drum, slow):
    script = f"""
        import io, sys
        from concurrent.futures import ThreadPoolExecutor

        class Terminal(io.StringIO):
            def isatty(self):
                return True

            def write(self, text):
                if "Extracting features [" in text:
                    threading.Timer(0, signal.raise_signal, [signal.SIGINT]).start()
                    self.write = super().write
                return super().write(text)

        signal.signal(signal.SIGINT, signal.default_int_handler)
        sys.stderr = Terminal()
        try:
            ls.train({str(drum)!r}, recipe={slow!r}, executor={executor})
        except KeyboardInterrupt:
            print(sys.stderr.getvalue().endswith(" \\r"), flush=True)
        os._exit(0)
    """
    assert run(script) == "True"


def test_only_numpy_is_needed(drum, quick):
    script = f"""
        import sys
        print(ls.train({str(drum)!r}, recipe={quick!r}), ls.emd(x), file=sys.stderr)
        print({{"pandas", "sklearn", "matplotlib", "distributed", "typing_extensions"}} & sys.modules.keys())
    """
    assert run(script) == "set()"


def test_a_long_call_on_one_thread_does_not_hold_up_another_or_the_exit():
    script = f"""
        threading.Thread(target=lambda: {LONG_CALLS[1]}, daemon=True).start()
        time.sleep(0.2)
        print(len(ls.ceemdan(x, trials=2, max_imfs=3, threads=1).modes))
    """
    assert run(script) == "3"


@pytest.mark.skipif(not hasattr(os, "fork"), reason="there is no fork here")
def test_a_forked_child_gives_the_same_bits():
    script = """
        from loadsift.sklearn import GRNN, RandomForestRegressor
        def work():
            rows = x.reshape(-1, 10)
            models = [model.fit(rows, rows[:, 0]) for model in (GRNN(), RandomForestRegressor(8))]
            predictions = [model.predict(rows[:count]) for model in models for count in (1, 200)]
            parts = [ls.ceemdan(x, 4).modes, ls.eemd(x, 4, threads=2).modes, ls.packet_parts(x), ls.hilbert([x, x])]
            return predictions + parts
        expected = work()
        if (child := os.fork()) == 0:
            signal.alarm(30)
            os._exit(0 if all(map(np.array_equal, work(), expected)) else 1)
        print(os.waitpid(child, 0)[1])
    """
    assert run(script) == "0"


@pytest.mark.skipif(sys.platform != "linux", reason="it reads /proc")
def test_calls_reuse_their_threads():
    script = """
        def threads_after_a_call():
            ls.ceemdan(x[:100], 4), ls.ceemdan(x[:100], 4, threads=2)
            return set(os.listdir("/proc/self/task"))
        first = threads_after_a_call()
        print(all(threads_after_a_call() == first for _ in range(20)))
    """
    assert run(script) == "True"


def test_the_environment_caps_the_instruction_set():
    assert run("print(ls.instruction_set())", LOADSIFT_SIMD="baseline") == "baseline"
    with pytest.raises(AssertionError, match="ValueError: `LOADSIFT_SIMD` is avx3"):
        run("ls.emd(x)", LOADSIFT_SIMD="avx3")
