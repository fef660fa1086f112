"""The check at start asks for the list of rules first, which must never change its answer."""

import asyncio

import pytest

from ray_operator.engine.controller import Permission
from ray_operator.kube.connection import Connection
from ray_operator.kube.permissions import Need, missing_permissions, unlisted
from ray_operator.kube.transport import Transport
from ray_operator.model.kinds import GROUP, Kind
from ray_operator.runtime.permissions import needs
from ray_operator.sandbox.credentials import Access
from ray_operator.settings import Settings
from tests.support.chart_account import chart_account
from tests.support.waiting import wait_for

RBAC = "rbac.authorization.k8s.io"
READS = Permission(Kind.POD, ("get", "list"))
STATUS = Permission(Kind.APPLICATION, ("update",), "status")
LEASE = Permission(Kind.LEASE, ("get",), name="ours")


def left_and_missing(kubeconfig, needed):
    async def ask():
        access = Access.read(kubeconfig)
        async with Transport(Connection(access.server, f"Bearer {access.token}", access.authority)) as api:
            return await unlisted(api, needed), await missing_permissions(api, needed)

    return asyncio.run(ask())


def rule(group, resource, *verbs, **more):
    return {"apiGroups": [group], "resources": [resource], "verbs": verbs, **more}


@pytest.mark.parametrize(
    ("rules", "refused"),
    [
        ([rule("*", "*", "*")], []),
        (
            [rule("", "pods", "get"), rule(GROUP, "sparkapplications", "*"), rule("", "leases", "get")],
            [READS._replace(verbs=("list",)), STATUS, LEASE],
        ),
        (
            [
                rule("", "pods", "*", resourceNames=["one"]),
                rule(GROUP, "sparkapplications/status", "update"),
                rule("*", "leases", "get", resourceNames=["ours"]),
            ],
            [READS],
        ),
    ],
)
def test_a_role_counts_for_what_it_names_and_only_in_its_namespace(
    control_plane, kube, namespace, rules, refused
):
    common = {"apiVersion": f"{RBAC}/v1", "metadata": {"name": "ours", "namespace": namespace}}
    subject = {"kind": "ServiceAccount", "namespace": namespace, "name": "ours"}
    role = {"apiGroup": RBAC, "kind": "Role", "name": "ours"}
    kube.create({**common, "kind": "Role", "rules": rules})
    kube.create({**common, "kind": "RoleBinding", "roleRef": role, "subjects": [subject]})
    kubeconfig = control_plane.service_account_kubeconfig(namespace, "ours")
    elsewhere = [Need(each, scope) for scope in (None, "other") for each in (READS, STATUS, LEASE)]
    here = [Need(each, namespace) for each in (READS, STATUS, LEASE)]
    expected = [*(Need(each, namespace) for each in refused), *elsewhere]

    wait_for(lambda: left_and_missing(kubeconfig, here + elsewhere) == (expected, expected), "the role")


def test_the_charts_roles_leave_nothing_to_ask_one_by_one(control_plane, namespace):
    kubeconfig = chart_account(control_plane, namespace, namespaces=[namespace])
    needed = needs(Settings(namespaces=[namespace]), namespace)

    assert len(needed) > 10
    wait_for(lambda: left_and_missing(kubeconfig, needed) == ([], []), "the roles")
