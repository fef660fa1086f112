import signal
import subprocess
import sys

import psutil
import pytest

from ray_operator.keeper import is_alive
from ray_operator.sandbox.child import Child, free_port
from ray_operator.sandbox.errors import SandboxError
from tests.support.waiting import wait_for

pytestmark = pytest.mark.server

PARENT = """
import pathlib, signal, sys
from ray_operator.sandbox.child import Child
signal.signal(signal.SIGINT, signal.default_int_handler)
scratch = pathlib.Path(sys.argv[1])
Child("shell", ["sh", "-c", "(sleep 600 &); exec sleep 600"], scratch / "log", scratch=scratch).wait(600)
"""
RIVAL = """
import sys
from ray_operator.sandbox import child
child._PORTS = range(port := int(sys.argv[1]), port + 1)
child.free_port()
"""


def test_no_other_process_gets_a_port_that_is_handed_out_and_not_yet_in_use():
    rival = subprocess.run([sys.executable, "-c", RIVAL, str(free_port())], capture_output=True, text=True)

    assert "no free port" in rival.stderr


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_no_descendant_outlives_the_parent(tmp_path, ending):
    with subprocess.Popen([sys.executable, "-c", PARENT, tmp_path]) as parent:
        try:
            descendants = psutil.Process(parent.pid).children
            wait_for(lambda: "sleep" in [each.name() for each in descendants(recursive=True)], "the child")
            family = descendants(recursive=True)
        finally:
            parent.send_signal(ending)
    wait_for(lambda: not any(map(is_alive, family)), "every descendant to end")
    assert ending is signal.SIGINT or not tmp_path.exists()


def test_orphans_stay_visible_until_the_child_is_closed(tmp_path):
    child = Child("shell", ["sh", "-c", "sleep 600 & exit 3"], tmp_path / "log")
    assert child.wait(10) == 3
    (orphan,) = child.processes()
    child.close()
    assert not is_alive(orphan)


def test_an_early_exit_is_reported_with_its_last_words(tmp_path):
    child = Child("server", ["sh", "-c", "echo port taken; exit 1"], tmp_path / "log")
    with pytest.raises(SandboxError, match="server exited with code 1: port taken"):
        child.wait_until(lambda: False, 10)
    child.close()


def test_a_missing_program_is_reported(tmp_path):
    with pytest.raises(SandboxError, match=r"cannot start server: .*No such file"):
        Child("server", [tmp_path / "absent"], tmp_path / "log")
