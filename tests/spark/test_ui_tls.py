"""A UI that Spark serves over TLS, and TLS at the ingress."""

import pytest

from ray_operator.kinds.connect.service import server_service
from ray_operator.model.errors import InvalidApplicationError
from ray_operator.spark.conf.properties import Conf
from ray_operator.spark.manifests import BuildOptions
from tests.spark.building import IDENTITY, attached, build

BACKEND = "nginx.ingress.kubernetes.io/backend-protocol"
HOST = "{{$appName}}.ui.example.com"
ALL, UI = {"spark.ssl.enabled": "true"}, {"spark.ssl.ui.enabled": "true"}


@pytest.mark.parametrize(
    ("conf", "target", "tls"),
    [
        (UI, 4440, True),
        (ALL, 4440, True),
        (ALL | {"spark.ssl.ui.enabled": "false"}, 4040, False),
        (UI | {"spark.ssl.ui.port": "8443"}, 8443, True),
        (UI | {"spark.ui.port": "4050"}, 4450, True),
        (UI | {"spark.ui.port": "65500"}, 1388, True),
        (ALL | {"spark.ssl.port": "8443"}, 4440, True),
        ({"spark.ssl.ui.port": "8443"}, 4040, False),
    ],
)
def test_the_ui_service_and_its_ingress_lead_to_the_port_that_serves_the_pages(conf, target, tls):
    run = build(
        sparkConf=conf, sparkUIOptions={"servicePort": 443}, options=BuildOptions(ingress_url_format=HOST)
    )

    (port,) = attached(run, "Service")["pi-ui-svc"]["spec"]["ports"]
    assert (port["port"], port["targetPort"], port.get("appProtocol") == "https") == (443, target, tls)
    annotations = attached(run, "Ingress")["pi-ui-ingress"]["metadata"].get("annotations", {})
    assert annotations == ({BACKEND: "HTTPS"} if tls else {})


def test_a_servers_service_follows_too():
    conf = Conf()
    conf.set_all("", UI)
    ports = server_service(IDENTITY, {}, conf)["spec"]["ports"]
    assert {"name": "web-ui", "port": 4040, "targetPort": 4440, "appProtocol": "https"} in ports


def test_a_bad_tls_port_is_named():
    with pytest.raises(InvalidApplicationError, match=r"spark\.ssl\.ui\.port"):
        build(sparkConf=UI | {"spark.ssl.ui.port": "https"})


@pytest.mark.parametrize("giver", ["settings", "spec"])
def test_a_tls_host_and_its_secret_get_their_placeholders_filled(giver):
    tls = [{"hosts": [HOST, "*.example.com"], "secretName": "{{ $appNamespace }}-ui"}]
    options = BuildOptions(ingress_url_format=HOST, ingress_tls=tls if giver == "settings" else [])

    for name in ("pi", "other"):
        run = build(name=name, options=options, sparkUIOptions={"ingressTLS": tls if giver == "spec" else []})

        spec = attached(run, "Ingress")[f"{name}-ui-ingress"]["spec"]
        assert spec["rules"][0]["host"] == f"{name}.ui.example.com"
        assert spec["tls"] == [
            {"hosts": [f"{name}.ui.example.com", "*.example.com"], "secretName": "jobs-ui"}
        ]


def test_an_unknown_placeholder_in_a_tls_host_is_named():
    with pytest.raises(InvalidApplicationError, match=r"spec\.sparkUIOptions\.ingressTLS: may hold only"):
        build(
            options=BuildOptions(ingress_url_format=HOST),
            sparkUIOptions={"ingressTLS": [{"hosts": ["{{$team}}.example.com"]}]},
        )
