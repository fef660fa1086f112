"""Whether a SparkPolicy is in force, and for what."""

from ray_operator.model.description import Description, Problem, Summary, Tone, View
from ray_operator.model.kinds import Kind
from ray_operator.model.policy import SparkPolicy, policy_from
from ray_operator.model.wire import WireObject
from ray_operator.run.settings import check_options

VALID, INVALID, NEW = "Valid", "Invalid", "New"
_PARTS = ("defaults", "overrides", "options", "limits", "queue")
_WHY_AND_NEXT = {
    VALID: ("it applies to the runs that it selects", "an edit applies to the runs that start after it"),
    INVALID: ("its spec is invalid", "the runs that it selects wait until it is corrected or deleted"),
    NEW: ("no operator has checked this spec", "an operator that serves this namespace checks it"),
}


def summarize(wire: WireObject, _now: float) -> Summary:
    policy = policy_from(check_options, wire)
    status = policy.status
    answered = status.observed_generation == policy.generation and status.state in _WHY_AND_NEXT
    state, message = (status.state, status.message) if answered else (NEW, "")
    problem = Problem("InvalidSpec", message, wire.metadata.created_at) if state == INVALID else None
    return Summary(wire.metadata, state, message, (_selector(policy), _parts(policy)), problem)


def describe(wire: WireObject, now: float) -> Description:
    summary = summarize(wire, now)
    return VIEW.from_summary(summary, *_WHY_AND_NEXT[summary.state])


def _selector(policy: SparkPolicy) -> str:
    selector = policy.spec.selector
    terms = [f"{name}={value}" for name, value in selector.match_labels.items()]
    terms += (f"{e.key} {e.operator} {'|'.join(e.values)}".rstrip() for e in selector.match_expressions)
    return ", ".join(terms) or "all"


def _parts(policy: SparkPolicy) -> str:
    return ", ".join(each for each in _PARTS if each in policy.spec.model_fields_set) or "-"


VIEW = View(
    kind=Kind.POLICY,
    # Not "policy", since `policy/x` may well mean a namespace.
    name="sparkpolicy",
    noun="policy",
    states={NEW: Tone.WAITING, VALID: Tone.RUNNING, INVALID: Tone.FAILED},
    columns=("Selects", "Sets"),
    summarize=summarize,
    describe=describe,
)
