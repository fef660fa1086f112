import pytest

from ray_operator.audit import retrying_transport
from ray_operator.kube.connection import Connection
from ray_operator.kube.transport import Transport
from ray_operator.model.errors import ApiError, OperatorError
from tests.support.virtual_time import run_virtually


class ExpiringCredentials:
    def __init__(self, *renewals):
        self._answers = iter(("old", *renewals))

    def load(self):
        if isinstance(answer := next(self._answers), Exception):
            raise answer
        return Connection("https://127.0.0.1", authorization=answer)


@pytest.fixture
def request_with(monkeypatch):
    async def answer(transport, *_):
        if transport.connection.authorization == "old":
            raise ApiError(401, "Unauthorized")
        return b"{}"

    async def request(credentials):
        async with retrying_transport.RetryingTransport(credentials) as transport:
            return await transport.request("GET", "/")

    monkeypatch.setattr(Transport, "request", answer)
    monkeypatch.setattr(retrying_transport, "_LEAST_CREDENTIALS_AGE", -1)
    return lambda credentials: run_virtually(request(credentials))


def test_an_audit_outlasts_its_token(request_with):
    assert request_with(ExpiringCredentials("new")) == b"{}"


def test_a_token_that_cannot_be_renewed_ends_the_request_with_the_cause(request_with):
    with pytest.raises(ApiError, match="the plugin failed"):
        request_with(ExpiringCredentials(OperatorError("the plugin failed")))
