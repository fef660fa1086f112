"""Makes an override of a number of executors hold, as Spark takes that number from several properties."""

from ray_operator.spark.conf.from_spec import DYNAMIC
from ray_operator.spark.policy.demands import Demand
from ray_operator.spark.sizing import STREAMING, Sizing
from ray_operator.spark.submission import Submission

_INSTANCES, _INITIAL = "spark.executor.instances", f"{DYNAMIC}initialExecutors"
_SWITCHES = (f"{DYNAMIC}enabled", f"{STREAMING}enabled")
_BOUNDS = [f"{prefix}{name}Executors" for prefix in (DYNAMIC, STREAMING) for name in ("min", "max")]
COUNT_KEYS = frozenset((_INSTANCES, _INITIAL, *_SWITCHES, *_BOUNDS))


def demand_switches(run: Submission) -> None:
    """An override of the count, or of dynamicAllocation.enabled, turns the remaining switches off."""
    conf, forced = run.conf, run.demands.properties
    for cause in (_SWITCHES[0], _INSTANCES):
        for switch in _SWITCHES if cause in forced else ():
            if switch not in forced:
                if conf.flag(switch):
                    by = run.name(*forced[cause].path)
                    run.warn(conf.field(switch), f"is turned off by the override of {by}")
                forced[switch] = Demand("false", forced[cause].path)


def fit_counts(run: Submission) -> list[str]:
    """Lowers the counts that would beat an overridden one. Returns the properties that Spark will ignore."""
    conf, forced, sizing = run.conf, run.demands.properties, Sizing({}, run.conf)
    maximum, counts = sizing.maximum_key, sizing.counts
    unread = tuple(prefix for prefix in (DYNAMIC, STREAMING) if not maximum.startswith(prefix))
    ignored = [key for key in forced if key.startswith(unread) and key not in _SWITCHES]
    most = counts.pop(maximum, None)
    bounds = [counts[key] for key in (_INSTANCES, _INITIAL) if key in forced and key in counts]
    bounds += [most] if most is not None and maximum in forced else []
    for key, count in counts.items():
        if key in forced and most is not None and count > most:
            raise conf.error(key, f"cannot be enforced: {run.name(*conf.origin(maximum))} is only {most}")
        if key not in forced and bounds and count > min(bounds):
            counts[key] = min(bounds)
            conf.replace(key, str(counts[key]))
    if maximum.startswith(DYNAMIC):
        # Spark starts with the largest.
        ignored += (
            key for key in (_INSTANCES, _INITIAL) if counts.get(key, 0) < max(counts.values(), default=0)
        )
    return ignored
