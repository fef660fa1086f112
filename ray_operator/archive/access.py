"""Where the store is and how to sign for it. The supervisor finds out, and tells the shards."""

import os
from dataclasses import dataclass, field
from typing import Any

from ray_operator.model.errors import OperatorError

_CONNECT_TIMEOUT, _READ_TIMEOUT = 5, 30
_LOGIN_KEYS = ("aws_", "sso_", "credential_")


@dataclass(frozen=True, slots=True)
class StoreAccess:
    endpoint: str
    region: str
    access_key: str = field(repr=False)
    secret_key: str = field(repr=False)
    token: str | None = field(repr=False)
    # The chosen profile of ~/.aws/config, and its `services` sections.
    profile: dict[str, Any] = field(default_factory=dict, repr=False)
    services: dict[str, Any] = field(default_factory=dict, repr=False)

    def client(self) -> Any:
        """Reads none of the user's files: a shard has another home, or is on another machine."""
        import boto3.session
        import botocore.session
        from botocore.config import Config

        files = {"profiles": {"default": self.profile}, "services": self.services}

        class SessionWithoutFiles(botocore.session.Session):  # type: ignore[misc]
            full_config = files

        config = Config(
            connect_timeout=_CONNECT_TIMEOUT,
            read_timeout=_READ_TIMEOUT,
            retries={"total_max_attempts": 2},
            # Many stores other than Amazon's refuse the newer checksums. All take Content-MD5.
            request_checksum_calculation="when_required",
            response_checksum_validation="when_required",
        )
        base = SessionWithoutFiles(profile="default")
        session = boto3.session.Session(self.access_key, self.secret_key, self.token, self.region, base)
        return session.client("s3", endpoint_url=self.endpoint or None, config=config)


class StoreCredentials:
    """Amazon's usual chain: variables, a profile, a web identity, and last the machine's role."""

    def __init__(self, endpoint: str = "") -> None:
        self._endpoint = endpoint
        self._session: Any = None

    def load(self) -> StoreAccess:
        """Blocks. Temporary credentials are renewed well before they end, and others are read afresh."""
        import botocore.session
        from botocore.credentials import RefreshableCredentials
        from botocore.exceptions import BotoCoreError, ClientError

        try:
            session = self._session or botocore.session.Session()
            if (credentials := session.get_credentials()) is None:
                raise OperatorError(
                    "no credentials for the archive; "
                    "set AWS_PROFILE, or AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY"
                )
            frozen = credentials.get_frozen_credentials()
            # As in Amazon's command line. botocore does not know the first.
            region = os.environ.get("AWS_REGION") or session.get_config_variable("region") or "us-east-1"
            profile = session.get_scoped_config()
        # The last three come from a credential_process that is missing, prints no JSON or gives old keys.
        except (BotoCoreError, ClientError, OSError, ValueError, RuntimeError) as error:
            self._session = None
            raise OperatorError(f"cannot load the credentials for the archive: {error}") from None
        self._session = session if isinstance(credentials, RefreshableCredentials) else None
        return StoreAccess(
            self._endpoint,
            region,
            frozen.access_key,
            frozen.secret_key,
            frozen.token,
            {key: value for key, value in profile.items() if not key.startswith(_LOGIN_KEYS)},
            session.full_config.get("services", {}),
        )


def split_url(url: str) -> tuple[str, str]:
    """The bucket and the key or prefix."""
    bucket, _, key = url.removeprefix("s3://").partition("/")
    return bucket, key.strip("/")
