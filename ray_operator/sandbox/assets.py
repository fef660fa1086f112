"""Programs that the sandbox needs, installed from conda-forge once and then found in the user's cache."""

import asyncio
import fcntl
import hashlib
import os
import platform
import shutil
import sys
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from ray_operator.sandbox.errors import SandboxError

CACHE_VARIABLE = "RAY_OPERATOR_CACHE_DIR"
ASSETS_VARIABLE = "KUBEBUILDER_ASSETS"

_CONTROL_PLANE_SPECS = ("kubernetes-server 1.34.*", "kubernetes-client 1.34.*", "etcd >=3.4")
_COMPLETE_MARKER = ".complete"


@dataclass(frozen=True, slots=True)
class Binaries:
    etcd: Path
    api_server: Path
    kubectl: Path
    # Without it there is no garbage collector.
    controller_manager: Path | None


def cache_directory() -> Path:
    if override := os.environ.get(CACHE_VARIABLE):
        return Path(override).expanduser().absolute()
    default = Path.home() / ("Library/Caches" if sys.platform == "darwin" else ".cache")
    return Path(os.environ.get("XDG_CACHE_HOME") or default).absolute() / "ray-operator"


def install_packages(name: str, specs: Sequence[str]) -> Path:
    """Returns a prefix that holds the packages, with their programs in bin/."""
    digest = hashlib.sha256("\n".join([sys.platform, platform.machine(), *sorted(specs)]).encode())
    prefix = cache_directory() / f"{name}-{digest.hexdigest()[:12]}"
    # Packages embed their prefix, so a finished install cannot be renamed into place. A marker commits it.
    marker = prefix / _COMPLETE_MARKER
    if marker.exists():
        return prefix
    try:
        prefix.parent.mkdir(parents=True, exist_ok=True)
        with (prefix.parent / "install.lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not marker.exists():
                shutil.rmtree(prefix, ignore_errors=True)
                _install(specs, prefix)
                marker.touch()
    except OSError as error:
        raise SandboxError(
            f"cannot write to {prefix.parent}: {error.strerror}; set {CACHE_VARIABLE} to a writable folder"
        ) from error
    return prefix


def control_plane_binaries() -> Binaries:
    folder = os.environ.get(ASSETS_VARIABLE)
    if not folder:
        try:
            return _binaries_in(_installed_folder())
        except SandboxError as error:
            raise SandboxError(
                f"{error} ({ASSETS_VARIABLE} can name a folder of binaries instead)"
            ) from error
    given = _binaries_in(Path(folder).expanduser().absolute(), f"{ASSETS_VARIABLE}: ")
    if given.controller_manager is None:
        # Such folders seldom have one, and offline users still get all but garbage collection.
        with suppress(SandboxError):
            return replace(given, controller_manager=_binaries_in(_installed_folder()).controller_manager)
    return given


def _installed_folder() -> Path:
    return install_packages("control-plane", _CONTROL_PLANE_SPECS) / "bin"


def _binaries_in(folder: Path, source: str = "") -> Binaries:
    required = [folder / name for name in ("etcd", "kube-apiserver", "kubectl")]
    if missing := [path.name for path in required if not os.access(path, os.X_OK)]:
        raise SandboxError(f"{source}{folder} has no executable {', '.join(missing)}")
    etcd, api_server, kubectl = required
    manager = folder / "kube-controller-manager"
    return Binaries(etcd, api_server, kubectl, manager if os.access(manager, os.X_OK) else None)


def _install(specs: Sequence[str], prefix: Path) -> None:
    try:
        # Slow to import, and needed only on the first run.
        import rattler
    except ModuleNotFoundError:
        raise SandboxError(
            f"cannot install {', '.join(specs)} without py-rattler, which the operator's image leaves out; "
            "run `pip install py-rattler`"
        ) from None

    downloads = prefix.parent / "downloads"

    async def solve_and_install() -> None:
        records = await rattler.solve(
            ["conda-forge"],
            specs,
            gateway=rattler.Gateway(cache_dir=downloads / "index"),
            virtual_packages=rattler.VirtualPackage.detect(),
        )
        await rattler.install(records, prefix, cache_dir=downloads / "packages", show_progress=False)

    try:
        # In a thread, since the caller may be inside an event loop of its own.
        with ThreadPoolExecutor(1) as pool:
            pool.submit(asyncio.run, solve_and_install()).result()
    except Exception as error:  # Rattler's errors share no other base.
        cause = " ".join(str(error).split())[:300]
        raise SandboxError(f"cannot install {', '.join(specs)} from conda-forge: {cause}") from error
