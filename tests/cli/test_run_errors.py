"""What stops `ray-operator run` says so in one line."""

import copy
import re
from dataclasses import replace

import pytest

from ray_operator.kinds.registry import custom_resource_definitions
from ray_operator.sandbox.child import environment_with, free_port
from ray_operator.sandbox.client import CRD
from ray_operator.sandbox.credentials import Access
from tests.support.waiting import wait_for

pytestmark = [pytest.mark.server, pytest.mark.timeout(120, func_only=True)]


@pytest.fixture
def refusal(forks):
    def run(kubeconfig, *flags, **environment):
        words = ["-m", "ray_operator", "run", "--http-host=127.0.0.1", "--http-port=0", *flags]
        result = forks.run(words, environment_with({"KUBECONFIG": str(kubeconfig), **environment}))
        assert result.returncode != 0
        assert result.stdout == ""
        (line,) = result.stderr.splitlines()
        return line

    return run


def test_a_missing_kubeconfig(refusal, tmp_path):
    assert f"no kubeconfig at {tmp_path / 'absent'}" in refusal(tmp_path / "absent")


@pytest.mark.parametrize("content", ["", "just text", "users: [{token: s3cret", "current-context: absent"])
def test_a_broken_kubeconfig_is_named_and_not_quoted(refusal, tmp_path, content):
    (tmp_path / "config").write_text(content)

    line = refusal(tmp_path / "config")

    assert str(tmp_path / "config") in line and "s3cret" not in line


def test_an_unreachable_server(refusal, control_plane, tmp_path):
    server = f"https://127.0.0.1:{free_port()}"
    kubeconfig = replace(Access.read(control_plane.kubeconfig), server=server).write(tmp_path / "config")

    assert f"cannot reach the API server: no answer from {server}" in refusal(kubeconfig)


def test_refused_credentials(refusal, control_plane, tmp_path):
    kubeconfig = replace(Access.read(control_plane.kubeconfig), token="wrong").write(tmp_path / "config")

    assert "did not accept our credentials" in refusal(kubeconfig)


def test_a_missing_permission(refusal, control_plane):
    def names_it():
        line = refusal(control_plane.unprivileged_kubeconfig, "--namespaces=etl")
        found = re.search("missing permission to ([a-z, ]+) sparkapplications in namespace etl", line)
        assert found, line
        assert set(found[1].split(", ")) == {"get", "list", "watch", "create", "patch", "delete"}
        return True

    wait_for(names_it, "the API server to publish the CRD's schema")


def test_a_missing_and_an_older_crd(refusal, bare_plane):
    older = copy.deepcopy(custom_resource_definitions()[0])
    del older["spec"]["versions"][0]["schema"]["openAPIV3Schema"]["properties"]["status"]["properties"]["run"]
    plane = bare_plane.with_crds([])
    assert "is not installed; run: ray-operator crds" in refusal(plane.operator_kubeconfig)

    plane.with_crds([older])

    assert "lacks status.run; run: ray-operator crds" in refusal(plane.operator_kubeconfig)
    assert plane.client.get(CRD, None, older["metadata"]["name"])["metadata"]["generation"] == 1


@pytest.mark.parametrize(
    ("flags", "environment", "words"),
    [
        (
            ["--keep-failed-driver", "soon"],
            {},
            "--keep-failed-driver (RAY_OPERATOR_KEEP_FAILED_DRIVER): must be a",
        ),
        ([], {"RAY_OPERATOR_DEDICATED_ACTORS": "-1"}, "whole number from 0, or unlimited"),
        ([], {"RAY_OPERATOR_INGRESS_TLS": "[{"}, "--ingress-tls (RAY_OPERATOR_INGRESS_TLS): must be JSON"),
        (["--shards=0"], {}, "--shards"),
        (["--namespaces=a,B/c"], {}, "--namespaces (RAY_OPERATOR_NAMESPACES): must be names of namespaces"),
        (["--shard=1"], {}, "unrecognized arguments: --shard=1"),
    ],
)
def test_a_bad_setting(refusal, tmp_path, flags, environment, words):
    assert words in refusal(tmp_path / "absent", *flags, **environment)
