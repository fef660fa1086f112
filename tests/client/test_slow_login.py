"""A credential plugin may wait for minutes for someone to log in."""

import json
import os
import subprocess
import sys

from ray_operator.sandbox.child import LOOPBACK, free_port


def test_a_command_ends_at_its_timeout_while_the_plugin_still_waits(tmp_path):
    os.mkfifo(login := tmp_path / "login")
    plugin = {"apiVersion": "client.authentication.k8s.io/v1", "command": "cat", "args": [str(login)]}
    kubeconfig = {
        "current-context": "it",
        "contexts": [{"name": "it", "context": {"cluster": "it", "user": "it"}}],
        "clusters": [{"name": "it", "cluster": {"server": f"https://{LOOPBACK}:{free_port()}"}}],
        "users": [{"name": "it", "user": {"exec": plugin | {"interactiveMode": "Never"}}}],
    }
    (tmp_path / "config").write_text(json.dumps(kubeconfig))
    words = ["wait", "etl/pi", "--timeout=1s", f"--kubeconfig={tmp_path / 'config'}"]

    # The pipe opens once the plugin reads it, and closing it ends the plugin.
    with subprocess.Popen([sys.executable, "-m", "ray_operator", *words]) as command, login.open("w"):
        assert command.wait(60) == 4
