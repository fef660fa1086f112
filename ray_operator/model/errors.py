"""The errors that cross layers."""


class OperatorError(Exception):
    """Stops a command. Its message is the one line that the user sees."""


class InvalidApplicationError(ValueError):
    """Names the field and the cause. Both reach status, so neither may quote a secret."""

    def __init__(self, field: str, cause: str, shown_as: str = "") -> None:
        super().__init__(field, cause, shown_as)
        # As an application has it.
        self.field = field
        self.cause = cause
        # The kind's own name for the field, once that has been looked up.
        self.shown_as = shown_as

    def __str__(self) -> str:
        return f"{self.shown_as or self.field}: {self.cause}"


class OverLimitError(InvalidApplicationError):
    """The spec is sound, but exceeds a limit of a policy."""


class ApiError(Exception):
    """A refusal by the API server, or with code 0, a request that got no answer."""

    def __init__(self, code: int, message: str, retry_after: float | None = None) -> None:
        super().__init__(code, message, retry_after)
        self.code = code
        self.message = message
        self.retry_after = retry_after

    def __str__(self) -> str:
        return self.message

    @property
    def passing(self) -> bool:
        """Whether the same request may work later. A write that failed so may still have happened."""
        return self.code in (0, 401, 408, 429) or self.code >= 500


class StatusPrunedError(ApiError):
    """The installed CRD lacks fields of our status, so the API server drops them."""

    def __init__(self, *_: object) -> None:
        super().__init__(
            422, "the API server dropped our status fields; apply the output of `ray-operator crds`"
        )


class NoFreeSlotError(ApiError):
    """No spark-submit was started, because as many run as may."""

    def __init__(self, *_: object) -> None:
        super().__init__(429, "waiting for a turn; spark_submit_concurrency limits how many run at once")


class HistoryRewoundError(Exception):
    """The API server's versions have gone back, as after a restore of etcd. No cache can be kept."""
