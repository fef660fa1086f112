"""How long to wait before trying again. Everything that retries takes its pause from here."""

from typing import NamedTuple


class Backoff(NamedTuple):
    """Seconds after the first failure, and the most after any."""

    first: float
    longest: float

    def doubled(self, failures: int) -> float:
        return min(self.first * 2.0 ** min(failures - 1, 30), self.longest)

    def linear(self, failures: int) -> float:
        """For the intervals that users set in a spec, which Kubeflow multiplies so. None is cut short."""
        return min(self.first * max(failures, 1), max(self.first, self.longest))
