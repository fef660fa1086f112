"""Real Spark and a JVM for it, installed once into the sandbox's cache."""

import fcntl
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from ray_operator.sandbox.assets import cache_directory, install_packages

# The newest release, which is the default.
SPARK_4 = "4.3.0"

# The releases that Spark 4 supports.
_USABLE_JAVA = re.compile(r'version "(17|21)[."]')


def spark_home(version: str = SPARK_4) -> Path:
    target = cache_directory() / f"pyspark-{version}"
    target.parent.mkdir(parents=True, exist_ok=True)
    with (target.parent / f"{target.name}.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not target.exists():
            _install_pyspark(version, target)
    return target / "pyspark"


def spark_submit_path(version: str) -> str:
    return str(spark_home(version) / "bin" / "spark-submit")


def submit_environment(version: str, kubeconfig: Path, scratch: Path, jvm_flags: str = "") -> dict[str, str]:
    """Inherits only PATH, so that no Spark, Hadoop or cluster setting of the developer's gets in."""
    return {
        "PATH": os.environ["PATH"],
        "HOME": str(scratch),
        "LC_ALL": "C.UTF-8",
        "JAVA_HOME": str(java_home()),
        "SPARK_HOME": str(spark_home(version)),
        "KUBECONFIG": str(kubeconfig),
        "SPARK_LOCAL_IP": "127.0.0.1",
        "SPARK_LOCAL_HOSTNAME": "localhost",
        "SPARK_SUBMIT_OPTS": f"{jvm_flags} -Djava.io.tmpdir={scratch}",
        "SPARK_LAUNCHER_OPTS": jvm_flags,
        "HADOOP_USER_NAME": "spark",
    }


def java_home() -> Path:
    given = os.environ.get("JAVA_HOME")
    for java in (given and f"{given}/bin/java", "java"):
        if java and (home := _home_if_usable(java)):
            return home
    return install_packages("openjdk", ["openjdk 17.*"]) / "lib" / "jvm"


def _install_pyspark(version: str, target: Path) -> None:
    # Renamed into place, so that an interrupted install is never taken for a finished one.
    with tempfile.TemporaryDirectory(dir=target.parent, prefix=f"{target.name}.partial-") as scratch:
        staged = Path(scratch) / "site"
        options = ["--quiet", "--no-deps", "--no-compile", "--target", str(staged)]
        command = [sys.executable, "-m", "pip", "install", *options, f"pyspark=={version}"]
        result = subprocess.run(command, capture_output=True, text=True, check=False)
        if result.returncode:
            raise RuntimeError(f"cannot install pyspark {version}:\n{result.stderr[-2000:]}")
        staged.rename(target)


def _home_if_usable(java: str) -> Path | None:
    try:
        result = subprocess.run(
            [java, "-XshowSettings:properties", "-version"], capture_output=True, text=True, check=False
        )
    except OSError:
        return None
    home = re.search(r"^\s*java\.home = (.+)$", result.stderr, re.MULTILINE)
    return Path(home[1]) if home and _USABLE_JAVA.search(result.stderr) else None
