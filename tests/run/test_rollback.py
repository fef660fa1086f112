"""With the option `rollback`, the last spec that ran well comes back when an edit fails."""

import json

import pytest
from hypothesis import settings

from ray_operator.engine.effects import Verb
from ray_operator.kinds.application.api import application_from
from ray_operator.kinds.application.description import VIEW
from ray_operator.kinds.application.summary import problem_of
from ray_operator.model import labels
from ray_operator.model.kinds import Kind
from ray_operator.run.describe.problems import fate_of_edit
from ray_operator.run.describe.sections import is_behind, why_held
from tests.simulation.api_server import CLUSTER, OPERATOR, USER
from tests.simulation.cluster import is_executor
from tests.simulation.network import Fault
from tests.simulation.rollbacks import (
    ALWAYS,
    BAD,
    GOOD,
    ON,
    SECRET,
    annotate,
    cannot_pull,
    crash,
    image,
    kept_images,
    on_trial,
    revisions,
    rolled_back,
    said,
    stable,
)
from tests.simulation.teams import Teams
from tests.simulation.world import simulated_world
from tests.support.applications import merged
from tests.support.descriptions import described


def explained(world):
    return described(VIEW, world.application.wire, world.now)


def test_it_is_off_by_default(world):
    world.start(ALWAYS)
    world.run(3600)
    world.edit(image=BAD)
    world.run(5)
    crash(world, 3)

    assert image(world) == BAD and not world.requests(kind=Kind.REVISION)
    assert "Rollback:" not in str(explained(world))


def test_g4_g6_one_revision_holds_the_last_stable_spec_and_goes_with_the_application(world):
    world.start(ALWAYS, annotations=ON)
    world.run(590)
    assert not revisions(world)
    world.run(20)
    assert [each.owners for each in revisions(world)] == [[world.application.uid]]

    world.edit(image=BAD)
    world.run(590)
    assert kept_images(world) == [GOOD]
    world.run(20)
    assert kept_images(world) == [BAD]
    crash(world, 3)
    assert image(world) == BAD

    world.stop_operator()
    world.server.delete(world.application, USER)
    world.run(60)
    assert world.kinds_left() == []


def test_two_failures_bring_the_good_spec_back_and_status_says_why(world):
    world.server.log = b'Exception in thread "main" java.lang.IllegalStateException: no such column\n'
    on_trial(world, ALWAYS | SECRET, sparkConf={"spark.hadoop.fs.s3a.secret.key": "hunter3-hunter3"})
    crash(world)
    assert image(world) == BAD and not said(world)
    crash(world)
    world.restart_operator()
    world.run(3600)

    assert (image(world), world.application.state, world.runs) == (GOOD, "RUNNING", 4)
    assert said(world) == (
        "the edit of generation 2 failed 2 times (DriverError: java.lang.IllegalStateException: no such "
        "column), so generation 1 is in force again; they differ in spec.image, "
        "spec.sparkConf[spark.hadoop.fs.s3a.secret.key]; a further edit or `ray-operator rerun` tries again"
    )
    assert [e.message for e in world.notices if e.reason == "SparkApplicationRolledBack"] == [said(world)]
    application = application_from(world.application.wire)
    problem = problem_of(application.status, 0, world.now)
    assert (problem.reason, problem.messages) == ("RolledBack", (said(world),))
    assert why_held(application) == said(world) and not is_behind(application)
    assert "hunter" not in json.dumps(world.application.status)
    ours = (e for e in world.server.changes if e.by == OPERATOR and e.new.kind is Kind.APPLICATION)
    assert all(each.old.spec == each.new.spec for each in ours)


@pytest.mark.parametrize("policy", [{"type": "Never"}, {"type": "OnFailure", "onFailureRetries": 0}])
def test_g2_an_edit_with_no_retry_left_is_rolled_back_and_is_never_failed(world, policy):
    on_trial(world, {"restartPolicy": policy})
    crash(world)

    assert image(world) == GOOD and "failed once" in said(world) and "FAILED" not in world.states()


def test_an_image_that_cannot_be_pulled_is_rolled_back_after_two_minutes(world):
    stable(world, {})
    world.edit(image=BAD)
    cannot_pull(world)
    world.run(110)
    assert image(world) == BAD
    world.run(15)

    assert (image(world), world.application.state) == (GOOD, "RUNNING")
    assert "could not start (ImagePullBackOff: " in said(world)


def test_an_edit_whose_driver_is_refused_after_its_check_is_rolled_back(world):
    stable(world, {})
    world.hold(world.driver)
    world.edit(image=BAD)
    world.run(5)
    world.server.create(policy({"limits": {"images": [GOOD]}}), USER)
    world.run()
    world.release()
    world.run(40)

    assert image(world) == GOOD and "could not start" in said(world) and "FAILED" not in world.states()


def test_g11_an_edit_that_waits_for_room_is_rolled_back_and_the_good_spec_gets_its_own(world):
    teams = Teams(world, cores=8)
    stable(world)
    teams.submit("other")
    world.run(10)
    world.edit(driver={"cores": 5})
    world.run(590)
    assert not said(world)
    world.run(30)

    assert "could not start (Queued" in said(world) and teams.in_state("RUNNING") == ["job", "other"]


def test_an_edit_whose_executors_find_no_node_is_rolled_back_and_never_stable(world):
    stable(world)
    world.cluster.has_node = lambda pod: not is_executor(pod) or image(world) == GOOD
    world.edit(image=BAD)
    world.run(5)
    waiting = {"type": "PodScheduled", "status": "False", "reason": "Unschedulable", "message": "no node"}
    for each in world.executors:
        world.server.patch(each, {"status": {"conditions": [waiting]}}, CLUSTER)
    world.run(620)

    assert (image(world), kept_images(world)) == (GOOD, [GOOD]) and "(ExecutorsPending" in said(world)


def policy(spec):
    return {"kind": "SparkPolicy", "metadata": {"name": "rules"}, "spec": spec}


@pytest.mark.parametrize("how", ["evicted", "deleted"])
def test_a_disruption_is_not_the_edits_fault(world, how):
    on_trial(world)
    for _ in range(3):
        if how == "evicted":
            world.server.patch(world.driver, {"status": {"phase": "Failed", "reason": "Evicted"}}, USER)
        else:
            world.server.delete(world.driver, USER)
        world.run(60)

    assert (image(world), world.runs, said(world)) == (BAD, 5, "")


def test_a_success_between_two_failures_ends_the_streak(world):
    on_trial(world)
    crash(world)
    world.finish()
    world.run(20)
    crash(world)

    assert image(world) == BAD


def test_an_edit_that_became_stable_while_no_operator_ran_stays(world):
    on_trial(world, {})
    world.stop_operator()
    world.run(700)
    world.finish(1)
    world.start_operator()
    world.run(20)

    assert (world.application.state, kept_images(world)) == ("FAILED", [BAD])


def test_an_edit_that_crashed_early_in_an_outage_is_not_taken_for_stable(world):
    on_trial(world, {})
    world.stop_operator()
    world.finish(1)
    world.run(700)
    world.start_operator()
    world.run(20)

    assert (image(world), kept_images(world)) == (GOOD, [GOOD])


def test_a_good_spec_that_fails_too_follows_its_own_restart_policy(world):
    rolled_back(world, {"restartPolicy": {"type": "OnFailure", "onFailureRetries": 1}}, **ALWAYS)
    crash(world)
    assert image(world) == GOOD
    crash(world)
    world.run(3600)

    problem = problem_of(application_from(world.application.wire).status, 0, world.now)
    assert (world.application.state, world.runs) == ("FAILED", 5) and problem.among(["RolledBack"])


def test_g14_a_good_spec_that_a_policy_now_refuses_does_not_run_until_that_is_mended(world):
    on_trial(world)
    rules = world.server.create(policy({"limits": {"images": [BAD]}}), USER)
    crash(world, 2)
    status = application_from(world.application.wire).status
    assert image(world) == BAD and "generation 1 cannot run again: spec.image" in fate_of_edit(status)

    world.server.delete(rules, USER)
    crash(world)
    assert image(world) == GOOD


def spoil(world, how):
    (revision,) = revisions(world)
    world.server.delete(revision, USER)
    if how == "changed":
        world.server.create(merged(revision.body, {"data": {"spec": {"image": "other:1"}}}), USER)
        world.guarantees.users_own.clear()


@pytest.mark.parametrize("how", ["deleted", "changed"])
def test_a_spoilt_revision_is_made_again(world, how):
    on_trial(world, {})
    annotate(world, "stable-after", "1h")
    spoil(world, how)
    world.run(800)

    assert kept_images(world) == [GOOD]


@pytest.mark.parametrize("how", ["deleted", "changed"])
def test_a_spoilt_revision_that_nobody_remembers_is_not_run(world, how):
    on_trial(world, {})
    world.stop_operator()
    spoil(world, how)
    world.start_operator()
    crash(world)

    status = application_from(world.application.wire).status
    assert (status.state, world.runs) == ("FAILED", 2) and "was deleted or changed" in fate_of_edit(status)


def test_g5_g10_a_foreign_revision_of_that_name_stays_and_status_says_so(world):
    stable(world)
    (ours,) = revisions(world)
    world.server.delete(ours, USER)
    foreign = world.server.create({"kind": Kind.REVISION, "metadata": {"name": ours.name}}, USER)
    world.run(800)
    assert "cannot keep the good spec" in world.application.condition("InvalidOptions")["message"]

    written = world.application.metadata["resourceVersion"]
    world.restart_operator()
    world.run(300)
    assert world.application.metadata["resourceVersion"] == written

    annotate(world, "rollback", "off")
    assert revisions(world) == [foreign] and not world.application.condition("InvalidOptions")


def test_a_revision_that_a_deposed_leader_made_first_is_no_problem(world):
    world.start(ALWAYS, annotations=ON)
    world.start_operator()
    world.run(620)

    assert len(world.requests(Verb.CREATE, Kind.REVISION)) == 2 and kept_images(world) == [GOOD]
    assert all(each["type"] != "InvalidOptions" for each in world.application.status["conditions"])


def test_g8_a_revision_that_cannot_be_made_holds_nothing_up(world):
    world.refuse(Verb.CREATE, Kind.REVISION, 500, "a webhook is down", seconds=900)
    rolled_back(world)
    world.run(400)

    assert kept_images(world) == [GOOD]


def test_the_edit_that_turns_it_on_can_be_rolled_back(world):
    world.start(ALWAYS)
    world.run(700)
    world.server.patch(world.application, {"metadata": {"annotations": ON}, "spec": {"image": BAD}}, USER)
    world.run(5)
    crash(world, 2)

    assert image(world) == GOOD


def test_g4_turning_it_off_removes_the_revision_and_ends_the_trial(world):
    on_trial(world)
    crash(world)
    annotate(world, "rollback", None)
    crash(world, 2)
    assert (image(world), revisions(world)) == (BAD, [])
    assert not {"goodSpec", "trial"} & world.application.status.keys()


def test_g13_turning_it_off_after_a_rollback_restarts_nothing(world):
    rolled_back(world, ALWAYS | SECRET)
    annotate(world, "rollback", None)
    world.run(60)
    assert (image(world), world.runs) == (GOOD, 4)

    annotate(world, "rerun", "1")
    assert (image(world), revisions(world)) == (BAD, [])


def test_g2_g4_a_completed_run_is_not_gone_back_to(world):
    stable(world, {})
    world.finish()
    world.run()
    assert not revisions(world)

    world.edit(image=BAD)
    world.run(5)
    crash(world)
    assert (world.application.state, world.runs) == ("FAILED", 2)


def test_a_revert_to_the_good_spec_restarts_nothing(world):
    rolled_back(world)
    world.edit(image=GOOD)
    world.run(60)

    status = world.application.status
    assert (world.runs, said(world), status.get("heldEdit"), status["observedGeneration"]) == (4, "", None, 3)


def test_suspending_and_resuming_keeps_the_good_spec(world):
    rolled_back(world)
    world.edit(suspend=True)
    world.run(10)
    assert world.application.state == "SUSPENDED" and why_held(application_from(world.application.wire))
    world.restart_operator()
    world.edit(suspend=False)
    world.run(10)

    assert image(world) == GOOD and said(world)


@pytest.mark.parametrize("how", ["edit", "rerun"])
def test_a_further_edit_or_a_rerun_tries_again_and_gets_two_tries(world, how):
    rolled_back(world)
    if how == "edit":
        world.edit(arguments=["again"])
        world.run(10)
    else:
        annotate(world, "rerun", "1")
    assert (image(world), said(world)) == (BAD, "")

    crash(world)
    assert image(world) == BAD
    crash(world)
    world.run(3600)
    assert (image(world), world.runs) == (GOOD, 7)


def test_g13_an_edit_that_is_held_stays_so_while_the_one_before_it_is_rolled_back(world):
    on_trial(world)
    world.edit(executor={"memory": "plenty"})
    crash(world, 2)
    world.restart_operator()
    crash(world)

    assert image(world) == GOOD and said(world) and world.application.condition("EditNotInForce")


def test_g13_an_edit_that_cannot_start_is_held_even_while_suspended(world):
    stable(world)
    world.edit(suspend=True, executor={"memory": "plenty"})
    world.run(10)
    world.edit(suspend=False)
    world.run(10)

    assert world.application.state == "RUNNING" and world.application.condition("EditNotInForce")


@pytest.mark.parametrize(("first", "mishap"), [*enumerate(["restart", Fault.ANSWER_LOST, Fault.LANDS_LATE])])
def test_g1_g2_g9_a_mishap_at_any_request_changes_nothing(first, mishap):
    """The secret keeps the way back out of status, so only the revision has it. A soak tries each request."""
    for skip in range(first, 1000, 1 if settings.get_current_profile_name() == "soak" else 6):
        with simulated_world() as world:
            world.start(SECRET, annotations=ON | {labels.OURS + "stable-after": "10s"})
            world.network.plan(skip, world.restart_operator if mishap == "restart" else mishap)
            world.run(20)
            world.edit(image=BAD, sparkConf=None)
            world.run(8)
            crash(world)
            images = [each.spec["containers"][0]["image"] for each in world.guarantees.started]
            assert (images, kept_images(world)) == ([GOOD, BAD, GOOD], [GOOD]), (skip, world.history())
            assert said(world) and "FAILED" not in world.states()
            if world.network.script:
                break
    assert skip > 30


def test_explain_says_whether_there_is_a_good_spec_and_whether_an_edit_is_on_trial(world):
    world.start(ALWAYS, annotations=ON | {labels.OURS + "stable-after": "5m"})
    assert "Rollback:    there is no good spec to go back to yet" in str(explained(world))
    world.run(310)
    assert "the spec in force is the good one, from generation 1" in str(explained(world))
    world.edit(image=BAD)
    world.run(5)
    assert "the edit of generation 2 is on trial until it has run for 5m" in str(explained(world))
    crash(world)
    assert "the edit failed once (DriverError" in str(explained(world))
    crash(world)
    assert "on trial" not in str(explained(world))


def test_explain_goes_by_the_restart_policy_of_the_good_spec(world):
    on_trial(world, ALWAYS, restartPolicy={"type": "Never"})
    assert "Always" not in explained(world).next[0]
    crash(world)
    assert image(world) == GOOD and "Always" in explained(world).next[0]


@pytest.mark.parametrize("mended", [GOOD, "spark:4.0.3"])
def test_advice_on_a_bad_image_lasts_until_the_spec_is_mended(world, mended):
    stable(world)
    world.edit(image=BAD)
    cannot_pull(world)
    world.run(130)
    assert said(world) and explained(world).field == "spec.image"

    world.edit(image=mended)
    world.run(10)
    assert (image(world), explained(world).advice, explained(world).field) == (mended, "", "")


def test_advice_is_on_the_present_obstacle_and_not_on_an_earlier_failure(world):
    world.start(ALWAYS)
    crash(world)
    world.edit(image=BAD)
    cannot_pull(world)
    world.run(10)

    assert explained(world).field == "spec.image"


@pytest.mark.parametrize("how", ["edit", "rerun"])
def test_the_attempt_that_gives_way_after_a_rollback_says_to_what(world, how):
    rolled_back(world)
    if how == "edit":
        world.edit(image="spark:4.0.3")
        world.run(10)
    else:
        annotate(world, "rerun", "1")

    words = "the spec was edited" if how == "edit" else "a rerun was asked for, which tries the edit again"
    assert world.application.status["attemptHistory"][-2]["message"] == f"{words}: spec.image"


def test_the_good_spec_counts_its_attempts_afresh_and_their_numbers_go_on(world):
    rolled_back(world)

    assert VIEW.summarize(world.application.wire, world.now).cells[0] == 1
    assert explained(world).attempts[-1].number == 4
