from ray_operator.model.spec.kubernetes import TYPES_FILE
from tools.kubernetes_types import types_text


def test_the_types_are_those_of_the_api_server_and_the_client(kube):
    is_current = TYPES_FILE.read_text() == types_text(kube)

    assert is_current, f"{TYPES_FILE} is stale: run `make generate`"
