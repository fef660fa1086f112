"""HTTPRoutes on a real API server, under the chart's roles. No gateway runs here."""

from ray_operator.model.kinds import Kind
from tests.support.definitions import definition_of

ROUTES = (Kind.HTTP_ROUTE, Kind.INGRESS)


def test_g4_a_route_is_made_repaired_and_removed_as_an_ingress_is(scene_with, kube):
    kube.ensure(definition_of(Kind.HTTP_ROUTE))
    scene = scene_with(gateway="edge/public")
    name = scene.start()["driverInfo"]["webUIIngressName"]
    first = scene.wait(lambda: scene.find(Kind.HTTP_ROUTE, name), "the route")
    assert scene.objects("job", ROUTES) == [f"HTTPRoute/{name}"]

    scene.delete(Kind.HTTP_ROUTE, name)
    again = scene.wait(lambda: scene.find(Kind.HTTP_ROUTE, name), "the route to be made again")
    assert again["spec"] == first["spec"]

    scene.end()
    status = scene.cleaned()
    assert scene.objects("job", ROUTES) == []
    assert status["attemptHistory"][0]["usage"]["countedUntil"]
