"""With the same kubeconfigs, real kubectl and we reach the same server, by the same way, as the same user."""

import asyncio
import base64
import json
import os
import re
import subprocess
from pathlib import Path

import pytest
import uvloop
import yaml

from ray_operator.kube import credentials as credentials_module
from ray_operator.kube.credentials import Credentials
from ray_operator.kube.proxies import proxy_for
from ray_operator.kube.transport import Transport
from ray_operator.model.errors import ApiError, OperatorError
from ray_operator.sandbox.assets import control_plane_binaries
from tests.kube.witnesses import PROXY_LOGIN, Witnesses

pytestmark = pytest.mark.server

V1 = "client.authentication.k8s.io/v1"
# In what follows, {name} is the port of that witness, or another of `fill`'s words.
A, B = "https://127.0.0.1:{a}", "https://127.0.0.1:{b}"
HTTP, SOCKS = "http://127.0.0.1:{http}", "socks5://127.0.0.1:{socks}"
# This machine, by an address that the proxy variables do not spare.
REMOTE = {"server": "https://0.0.0.0:{a}", "tls-server-name": "localhost"}
NO_AUTHORITY = {"certificate-authority-data": None}
ALICE = {"token": "alice"}
CAROL = {"client-certificate-data": "{certificate64}", "client-key-data": "{key64}"}
ID_TOKEN = "e30." + base64.urlsafe_b64encode(b'{"exp":32503680000}').decode().rstrip("=") + ".c2ln"


def config(name="a", user=ALICE, cluster=(), namespace=None, current=True, **more):
    cluster = {
        "server": B if name == "b" else A,
        "certificate-authority-data": "{authority64}",
        **dict(cluster),
    }
    return {
        "current-context": name if current else "",
        "contexts": [{"name": name, "context": {"cluster": name, "user": name, "namespace": namespace}}],
        "clusters": [{"name": name, "cluster": cluster}],
        "users": [{"name": name, "user": user}],
        **more,
    }


def plugin(command="./login", **more):
    return {"exec": {"apiVersion": V1, "command": command, "interactiveMode": "IfAvailable", **more}}


def issuing(version=V1, first="", **status):
    answer = {"apiVersion": version, "kind": "ExecCredential", "status": status}
    return f"#!/bin/sh\n{first}\ncat <<END\n{json.dumps(answer)}\nEND\n"


def reaches(server="a", token="alice", namespace="default", prefix="", **more):
    path = f"{prefix}/api/v1/namespaces/{namespace}/configmaps"
    facts = {"server": server, "path": path, "authorization": token and f"Bearer {token}", **more}
    return {name: fact for name, fact in facts.items() if fact}


def case(expected, *configs, files=(), context=None, **variables):
    """KUBECONFIG lists the configs, each in its own folder. A text as `expected` is part of our refusal."""
    paths = [f"{number}/config" for number in range(len(configs))]
    files = {**dict(zip(paths, configs, strict=True)), **dict(files)}
    return expected, files, context, {"KUBECONFIG": ":".join(paths), **variables}


BOB = config("b", {"token": "bob"})
CASES = {
    "one file": case(reaches(namespace="etl"), config(namespace="etl")),
    "the home folder's": case(reaches(), files={".kube/config": config()}),
    "the first current context": case(reaches(), config(), BOB),
    "an empty current context is none": case(reaches("b", "bob"), config(current=False), BOB),
    "a chosen context": case(reaches("b", "bob"), config(), BOB, context="b"),
    "a file that only chooses": case(reaches("b", "bob"), {"current-context": "b"}, config(), BOB),
    "the first of a name, whole": case(reaches(), config(), config(user={"as": "x"}, cluster={"server": B})),
    "empty and missing files": case(
        reaches(), "", config(), KUBECONFIG=":0/config:absent:/dev/null:1/config"
    ),
    "null lists": case(reaches(), "clusters: null\nusers:\npreferences: {}\n", config()),
    "a date as a name": case(reaches(), "current-context: 2026-01-01", config("2026-01-01")),
    "JSON with tabs": case(reaches(), json.dumps(config(), indent="\t")),
    "saved on Windows": case(reaches(), "\ufeff" + yaml.safe_dump(config()).replace("\n", "\r\n")),
    "a second document": case(reaches(), yaml.safe_dump_all([config(), BOB])),
    "an unknown context": case("no context 'c'", config(), context="c"),
    "a name twice in a file": case("two users named 'a'", config(users=config()["users"] * 2)),
    "a broken second file": case("1/config is not valid YAML", config(), "users: [{token: s3cret"),
    "a number as a token": case("users[0].user.token", config(user={"token": 123})),
    "a path in the server": case(reaches(prefix="/k8s/c1"), config(cluster={"server": f"{A}/k8s/c1/"})),
    "no token in the clear": case(
        reaches("plain", None), config(cluster={"server": "http://127.0.0.1:{plain}"})
    ),
    "no scheme": case(reaches("plain", None), config(cluster={"server": "127.0.0.1:{plain}"})),
    "an unknown authority": case("certificate verify failed", config(cluster=NO_AUTHORITY)),
    "another server name": case("mismatch", config(cluster={"tls-server-name": "other"})),
    "no verification": case(reaches(), config(cluster={**NO_AUTHORITY, "insecure-skip-tls-verify": True})),
    "paths start at their own file": case(
        reaches(token=None, certificate="carol"),
        config(cluster={**NO_AUTHORITY, "certificate-authority": "ca"}, users=[]),
        {"users": config(user={"client-certificate": "crt", "client-key": "../key"})["users"]},
        files={"0/ca": "# Főtanúsítvány\n{authority}", "1/crt": "{certificate}", "key": "{key}"},
    ),
    "a certificate and a token": case(reaches(certificate="carol"), config(user=CAROL | ALICE)),
    "a token file wins": case(
        reaches(token="new"), config(user={**ALICE, "tokenFile": "t"}), files={"0/t": "new\n"}
    ),
    "a missing token file": case("No such file", config(user={"tokenFile": "absent"})),
    "a token of two lines": case("line break", config(user={"token": "s3cret\nb"})),
    "a password": case(reaches(authorization="Basic YTpi"), config(user={"username": "a", "password": "b"})),
    "an OIDC provider": case(
        reaches(token=ID_TOKEN),
        config(
            user={
                "auth-provider": {
                    "name": "oidc",
                    "config": {"id-token": ID_TOKEN, "client-id": "c", "idp-issuer-url": B},
                }
            }
        ),
    ),
    "an unknown provider": case("gave no token", config(user={"auth-provider": {"name": "other"}})),
    "as": case(
        reaches(acting=["extra-acme.io%2fwhy=test", "group=g1", "group=g2", "uid=7", "user=dan"]),
        config(
            user={
                **ALICE,
                "as": "dan",
                "as-uid": "7",
                "as-groups": ["g1", "g2"],
                "as-user-extra": {"acme.io/why": ["test"]},
            }
        ),
    ),
    "as-groups alone": case("need `as`", config(user={**ALICE, "as-groups": ["g"]})),
    "a plugin's arguments, variables and folder": case(
        reaches(token="x-y-work"),
        config(user=plugin(args=["x"], env=[{"name": "WHO", "value": "y"}])),
        files={"0/login": issuing(token="$1-$WHO-$(basename $(pwd))")},
    ),
    "a plugin on PATH, in another file": case(
        reaches(token="t", acting=["user=dan"]),
        config(users=[]),
        {"users": config(user={**plugin("login", env=None, args=None), "as": "dan"})["users"]},
        files={"bin/login": issuing(token="t")},
    ),
    "a plugin's certificate and token": case(
        reaches(token="t", certificate="carol"),
        config(user=plugin()),
        files={"0/login": issuing(token="t", clientCertificateData="{certificate1}", clientKeyData="{key1}")},
    ),
    "a plugin is told of the cluster": case(
        reaches(token="3"),
        config(
            user=plugin(provideClusterInfo=True),
            cluster={"extensions": [{"name": "client.authentication.k8s.io/exec", "extension": {"k": "v"}}]},
        ),
        files={
            "0/login": issuing(
                first=f"""n=$(echo "$KUBERNETES_EXEC_INFO" | grep -o -e '"server":"{A}"' """
                """-e '"config":{"k":"v"}' -e '"interactive":false' | wc -l)""",
                token="$((n))",
            )
        },
    ),
    "a certificate wins over a plugin": case(
        reaches(token=None, certificate="carol"), config(user=CAROL | plugin("false"))
    ),
    "a failing plugin": case("false failed with exit code 1", config(user=plugin("false"))),
    "a missing plugin": case("Get it here", config(user=plugin("absent", installHint="Get it\nhere"))),
    "a plugin's chatter": case("no ExecCredential", config(user=plugin("echo", args=["s3cret"]))),
    "a plugin with no token": case("neither a token", config(user=plugin()), files={"0/login": issuing()}),
    "a plugin of another version": case(
        f"did not answer in {V1}", config(user=plugin()), files={"0/login": issuing(f"{V1}beta1", token="t")}
    ),
    "a plugin that needs a terminal": case(
        "needs a terminal",
        config(user=plugin(interactiveMode="Always")),
        files={"0/login": issuing(token="t")},
    ),
    "an HTTP proxy-url": case(
        reaches(proxy="http", asked="0.0.0.0", login=PROXY_LOGIN),
        config(cluster={**REMOTE, "proxy-url": HTTP.replace("//", f"//{PROXY_LOGIN}@")}),
        HTTPS_PROXY=SOCKS,
        NO_PROXY="*",
    ),
    "an HTTPS proxy-url": case(
        reaches(proxy="https", asked="127.0.0.1"), config(cluster={"proxy-url": "https://127.0.0.1:{https}"})
    ),
    "a SOCKS proxy-url resolves the name": case(
        reaches(proxy="socks", asked="localhost"),
        config(cluster={"server": "https://localhost:{a}", "proxy-url": SOCKS}),
    ),
    "a SOCKS proxy-url with a login and a server name": case(
        reaches(proxy="socks", asked="0.0.0.0", login=PROXY_LOGIN, certificate="carol"),
        config(user=CAROL | ALICE, cluster={**REMOTE, "proxy-url": SOCKS.replace("//", f"//{PROXY_LOGIN}@")}),
    ),
    "an HTTP proxy that refuses": case(
        "the proxy refused: 407", config(cluster={"proxy-url": HTTP.replace("//", "//me:s3cret@")})
    ),
    "a SOCKS proxy that refuses": case(
        "the proxy refused", config(cluster={"proxy-url": SOCKS.replace("//", "//me:s3cret@")})
    ),
    "an unknown kind of proxy": case(
        "proxy-url must be", config(cluster={"proxy-url": "ftp://me:s3cret@localhost"})
    ),
    "HTTPS_PROXY wins over https_proxy": case(
        reaches(proxy="http", asked="0.0.0.0"), config(cluster=REMOTE), HTTPS_PROXY=HTTP, https_proxy=SOCKS
    ),
    "https_proxy with no scheme": case(
        reaches(proxy="http", asked="0.0.0.0"), config(cluster=REMOTE), https_proxy="127.0.0.1:{http}"
    ),
    "socks5h in HTTPS_PROXY": case(
        reaches(proxy="socks", asked="0.0.0.0"), config(cluster=REMOTE), HTTPS_PROXY=SOCKS.replace("5", "5h")
    ),
    "HTTP_PROXY for plain HTTP": case(
        {"proxy": "http"}, config(cluster={"server": "http://0.0.0.0:{plain}"}), HTTP_PROXY=HTTP
    ),
    "no other variable": case(reaches(), config(cluster=REMOTE), HTTP_PROXY=HTTP, ALL_PROXY=SOCKS),
    "loopback is spared": case(reaches(), config(), HTTPS_PROXY=HTTP),
    **{
        f"NO_PROXY={entries}": case(
            reaches() if spared else reaches(proxy="http", asked="0.0.0.0"),
            config(cluster=REMOTE),
            HTTPS_PROXY=HTTP,
            no_proxy=entries,
        )
        for entries, spared in {
            "*": True,
            ".svc, 0.0.0.0": True,
            "0.0.0.1/8": True,
            "0.0.0.0:{a}": True,
            "0.0.0.0:1,.0,10.0.0.0/8,,::/0": False,
        }.items()
    },
}


@pytest.fixture(scope="module")
def witnesses(tmp_path_factory):
    with Witnesses(tmp_path_factory.mktemp("witnesses")) as started:
        yield started


@pytest.fixture
def lay_out(witnesses, tmp_path, monkeypatch):
    words = dict(witnesses.ports)
    for name in ("authority", "certificate", "key"):
        pem = getattr(witnesses, name)
        words |= {name: pem, f"{name}64": base64.b64encode(pem.encode()).decode()}
        words[f"{name}1"] = pem.replace("\n", r"\n")

    def fill(text):
        return re.sub(r"\{(\w+)\}", lambda found: str(words[found[1]]), text)

    def write(files, **variables):
        for name, content in files.items():
            path = Path(name)
            path.parent.mkdir(exist_ok=True)
            path.write_text(fill(content if isinstance(content, str) else json.dumps(content)))
            path.chmod(0o700)
        for name, value in variables.items():
            monkeypatch.setenv(name, fill(value))

    (home := tmp_path / "work").mkdir()
    monkeypatch.chdir(home)
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    write({}, HOME=str(home), PATH=f"{home}/bin:{os.environ['PATH']}")
    # Where kubectl goes when it finds no cluster, in place of localhost:8080.
    write({}, KUBERNETES_MASTER="http://127.0.0.1:{plain}")
    return write


@pytest.fixture(scope="module")
def kubectl():
    program = control_plane_binaries().kubectl
    return lambda *words: subprocess.run([program, *words], input="", capture_output=True, text=True)


async def post(credentials, path="/api/v1/namespaces/{}/configmaps", body=b""):
    async with Transport(credentials.load()) as transport:
        return await transport.request("POST", path.format(transport.connection.default_namespace), body)


@pytest.mark.parametrize("name", CASES)
def test_we_arrive_as_kubectl_does(name, witnesses, lay_out, kubectl):
    expected, files, context, variables = CASES[name]
    lay_out(files, **variables)

    witnesses.seen = theirs = {}
    done = kubectl("create", "configmap", "it", f"--context={context or ''}")
    witnesses.seen = ours = {}
    with pytest.raises((OperatorError, ApiError)) as refusal:
        uvloop.run(post(Credentials(context=context)))

    assert theirs == ({} if isinstance(expected, str) else expected), done.stderr
    assert ours == theirs, refusal.value
    assert not isinstance(expected, str) or expected in str(refusal.value)
    assert "s3cret" not in str(refusal.value)


@pytest.mark.parametrize("name", ["as", "a SOCKS proxy-url with a login and a server name"])
def test_a_port_forward_arrives_as_any_request_does(name, witnesses, lay_out):
    expected, files, _, variables = CASES[name]
    lay_out(files, **variables)

    async def upgrade():
        async with Transport(Credentials().load()) as transport:
            await transport.websocket(expected["path"], {}, "any")

    witnesses.seen = ours = {}
    with pytest.raises(ApiError):
        uvloop.run(upgrade())

    assert ours == expected


def test_a_real_api_server_sees_the_same_impersonated_user(control_plane, lay_out, kubectl):
    admin = json.loads(control_plane.kubeconfig.read_text())
    admin["users"][0]["user"] |= {"as": "dan", "as-groups": ["g1", "g2"], "as-user-extra": {"a.io/b": ["c"]}}
    lay_out({"config": admin}, KUBECONFIG="config")

    ours = asyncio.run(post(Credentials(), "/apis/authentication.k8s.io/v1/selfsubjectreviews", {}))

    user = json.loads(ours)["status"]["userInfo"]
    assert user == json.loads(kubectl("auth", "whoami", "--output=json").stdout)["status"]["userInfo"]
    assert (user["username"], user["extra"]) == ("dan", {"a.io/b": ["c"]})


def test_a_renewal_takes_the_new_token_and_stays_with_its_context(lay_out):
    lay_out({"first": config(), "second": BOB}, KUBECONFIG="first:second")
    credentials = Credentials()
    before = credentials.load()

    lay_out({"first": config(user={"token": "renewed"}) | {"current-context": "b"}})

    after = credentials.load()
    assert (after.server, after.authorization) == (before.server, "Bearer renewed")


def test_a_pod_with_an_empty_kubeconfig_uses_its_account_and_no_proxy(lay_out, monkeypatch):
    from kubernetes.config import incluster_config

    files = {"empty": "", "token": "mine", "ca": "{authority}", "namespace": "home\n"}
    service = {"KUBERNETES_SERVICE_HOST": "0.0.0.0", "KUBERNETES_SERVICE_PORT": "{a}"}
    lay_out(files, KUBECONFIG="empty", HTTPS_PROXY=HTTP, **service)
    monkeypatch.setattr(incluster_config, "SERVICE_TOKEN_FILENAME", "token")
    monkeypatch.setattr(incluster_config, "SERVICE_CERT_FILENAME", "ca")
    monkeypatch.setattr(credentials_module, "_POD_NAMESPACE", Path("namespace"))

    found = Credentials().load()

    assert (found.authorization.lower(), found.default_namespace, found.proxy) == (
        "bearer mine",
        "home",
        None,
    )


@pytest.mark.parametrize(
    ("entry", "spared"),
    [
        ("example.com", {"example.com", "api.example.com", "api.example.com:6443"}),
        (".example.com", {"api.example.com", "api.example.com:6443"}),
        ("*.EXAMPLE.com", {"api.example.com", "api.example.com:6443"}),
        ("example.com:443", {"example.com", "api.example.com"}),
        ("fd00::/8", {"[fd00::443]"}),
        ("fd00::443", {"[fd00::443]"}),
        ("[fd00::443]:443", {"[fd00::443]"}),
        ("", set()),
    ],
)
def test_no_proxy_takes_domains_and_ipv6_as_go_does(lay_out, entry, spared):
    """Without kubectl, which would have to look these names up."""
    hosts = ("example.com", "api.example.com", "api.example.com:6443", "badexample.com", "[fd00::443]")
    lay_out({}, HTTPS_PROXY=HTTP, NO_PROXY=entry)

    assert {host for host in hosts if proxy_for(f"https://{host}", "") is None} == spared
