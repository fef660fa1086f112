"""Other projects' Python clients, installed once into the sandbox's cache. Their pins conflict with ours."""

import fcntl
import hashlib
import subprocess
import sys
import venv
from pathlib import Path

from ray_operator.sandbox.assets import cache_directory


def python_with(name: str, requirements: Path) -> Path:
    digest = hashlib.sha256(sys.version.encode() + requirements.read_bytes()).hexdigest()
    folder = cache_directory() / f"{name}-{digest[:12]}"
    python, marker = folder / "bin" / "python", folder / ".complete"
    folder.parent.mkdir(parents=True, exist_ok=True)
    with (folder.parent / f"{name}.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not marker.exists():
            venv.create(folder, clear=True, symlinks=True)
            options = ["--quiet", "--no-deps", "--no-compile", "--requirement", requirements]
            subprocess.run([sys.executable, "-m", "pip", "--python", python, "install", *options], check=True)
            marker.touch()
    return python
