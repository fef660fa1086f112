import asyncio
import os
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
import rattler

from ray_operator.sandbox import assets
from ray_operator.sandbox.errors import SandboxError


@pytest.fixture(autouse=True)
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv(assets.CACHE_VARIABLE, str(tmp_path / "cache"))


def unreachable(specs, prefix):
    prefix.mkdir()
    (prefix / "half").touch()
    raise SandboxError("cannot install")


def test_concurrent_callers_share_one_install_and_a_failed_one_is_redone(monkeypatch):
    monkeypatch.setattr(assets, "_install", unreachable)
    with pytest.raises(SandboxError):
        assets.install_packages("tool", ["tool"])
    installs = []
    monkeypatch.setattr(assets, "_install", lambda specs, prefix: installs.append(prefix.mkdir()))
    with ThreadPoolExecutor(4) as pool:
        (prefix,) = set(pool.map(lambda _: assets.install_packages("tool", ["tool"]), range(4)))
    assert len(installs) == 1
    assert not (prefix / "half").exists()


def test_the_first_install_works_inside_an_event_loop(monkeypatch):
    async def solve(channels, specs, **_):
        return specs

    async def install(records, prefix, **_):
        (prefix / records[0]).mkdir(parents=True)

    async def caller():
        return assets.install_packages("tool", ["tool"])

    monkeypatch.setattr(rattler, "solve", solve)
    monkeypatch.setattr(rattler, "install", install)
    assert (asyncio.run(caller()) / "tool").is_dir()


def test_without_the_installer_the_error_says_how_to_get_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "rattler", None)
    with pytest.raises(SandboxError, match="pip install py-rattler"):
        assets.install_packages("tool", ["tool"])


def test_a_cache_that_cannot_be_written_names_the_way_out(tmp_path):
    (tmp_path / "cache").touch()
    with pytest.raises(SandboxError, match=assets.CACHE_VARIABLE):
        assets.install_packages("tool", ["tool"])


def test_own_binaries_work_offline_without_a_controller_manager(tmp_path, monkeypatch):
    monkeypatch.setattr(assets, "_install", unreachable)
    monkeypatch.setenv(assets.ASSETS_VARIABLE, os.fspath(tmp_path))
    (tmp_path / "etcd").touch(0o755)
    with pytest.raises(SandboxError, match="has no executable kube-apiserver, kubectl"):
        assets.control_plane_binaries()
    for name in ("kube-apiserver", "kubectl"):
        (tmp_path / name).touch(0o755)
    binaries = assets.control_plane_binaries()
    assert (binaries.api_server, binaries.controller_manager) == (tmp_path / "kube-apiserver", None)
