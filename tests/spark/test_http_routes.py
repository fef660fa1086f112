"""With a gateway, each ingress becomes an HTTPRoute."""

from ray_operator.spark.manifests import BuildOptions
from tests.spark.building import IDENTITY, attached, build, properties


def test_a_path_is_stripped_on_its_way_to_the_ui():
    url = "https://spark.example.com/{{$appNamespace}}/{{$appName}}"
    run = build(options=BuildOptions(gateway="edge/public:https", ingress_url_format=url))

    (route,) = attached(run, "HTTPRoute").values()
    (rule,) = route["spec"]["rules"]
    assert not attached(run, "Ingress") and route["metadata"]["ownerReferences"][0]["uid"] == IDENTITY.uid
    assert route["spec"]["parentRefs"] == [{"name": "public", "namespace": "edge", "sectionName": "https"}]
    assert route["spec"]["hostnames"] == ["spark.example.com"]
    assert rule["matches"][0]["path"]["value"] == properties(run)["spark.ui.proxyBase"] == "/jobs/pi"
    assert rule["filters"][0]["urlRewrite"]["path"]["replacePrefixMatch"] == "/"
    assert rule["backendRefs"] == [{"name": run.driver_info.web_ui_service_name, "port": 4040}]


def test_a_drivers_port_gets_a_route_with_its_annotations_and_a_warning_about_tls():
    port = {"servicePort": 8080, "ingressURLFormat": "api.example.com", "ingressAnnotations": {"a": "b"}}
    port["ingressTLS"] = [{"secretName": "tls"}]
    run = build(options=BuildOptions(gateway="local"), driverIngressOptions=[port])

    (route,) = attached(run, "HTTPRoute").values()
    assert route["spec"]["parentRefs"] == [{"name": "local"}] and "filters" not in route["spec"]["rules"][0]
    assert route["metadata"]["annotations"]["a"] == "b"
    assert any("driverIngressOptions[0].ingressTLS: is ignored" in each for each in run.warnings)
