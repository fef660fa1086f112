"""The alerts and graphs, run by Prometheus's own tool. It comes with the node's Debian packages."""

import json

from tests.chart.rendering import MONITORED, alerts_of, graphs_of
from tests.node.cluster import HOME
from tests.node.programs import debian_programs, run
from tests.support.helm import render

POD = f'namespace="{HOME}",pod="spark-operator-controller-0"'
TROUBLES = {
    "RayOperatorHasNoLeader": {"ray_operator_leader{POD}": "0x60"},
    "RayOperatorCannotWork": {'ray_operator_problem{POD,cause="crd"}': "1x60"},
    "RayOperatorCannotServeNamespace": {'ray_operator_problem{POD,cause="watch",job_namespace="a"}': "1x60"},
    "RayOperatorShardIsDown": {"ray_operator_shard_up{POD}": "0x60"},
    "RayOperatorShardKeepsRestarting": {"ray_operator_shard_restarts_total{POD}": "0+1x60"},
    "RayOperatorRerunIsStuck": {'ray_operator_oldest_in_state_seconds{POD,state="PENDING_RERUN"}': "0+60x60"},
    "RayOperatorCleanupIsStuck": {"ray_operator_oldest_cleanup_seconds{POD}": "0+60x60"},
    "SparkApplicationsKeepFailing": {'ray_operator_failures_total{POD,reason="OutOfMemory"}': "0+1x60"},
    "SparkApplicationIsBlocked": {'ray_operator_oldest_wait_seconds{POD,reason="Unschedulable"}': "0+60x60"},
    "SparkQueueIsStalled": {"ray_operator_queue_stalled_seconds{POD}": "0+60x60"},
    "SparkQueueIsSlow": {'ray_operator_oldest_wait_seconds{POD,reason="Queued"}': "3000+60x60"},
    "SparkScheduleMissedTicks": {"ray_operator_schedule_missed_ticks_total{POD}": "0x20 1x40"},
    "SparkScheduleIsOverdue": {"ray_operator_schedule_overdue_seconds{POD}": "0+60x60"},
    "RayOperatorWatchIsBehind": {"ray_operator_watch_lag_seconds{POD}": "0+60x60"},
    "RayOperatorRequestsFail": {'ray_operator_api_requests_total{POD,code="429"}': "0+10x60"},
}
HEALTHY = {
    'ray_operator_problem{POD,cause="crd"}': "0x60",
    "ray_operator_leader{POD}": "1x60",
    "ray_operator_shard_up{POD}": "1x60",
    'ray_operator_api_requests_total{POD,code="200"}': "0+100x60",
    'ray_operator_oldest_in_state_seconds{POD,state="RUNNING"}': "0+60x60",
}


def test_each_alert_fires_for_its_trouble_alone_and_each_graph_parses(tmp_path):
    manifests = render(MONITORED, HOME)
    alerts, graphs = alerts_of(manifests), graphs_of(manifests)

    def case(series, firing):
        return {
            "interval": "1m",
            "input_series": [{"series": s.replace("POD", POD), "values": v} for s, v in series.items()],
            "promql_expr_test": [
                {
                    "expr": 'count by (alertname) (ALERTS{alertstate="firing"})',
                    "eval_time": "30m",
                    "exp_samples": [{"labels": f'{{alertname="{name}"}}', "value": 1} for name in firing],
                }
            ],
        }

    records = [{"record": f"g{n}", "expr": q.replace("$__rate_interval", "5m")} for n, q in enumerate(graphs)]
    cases = [case(HEALTHY | TROUBLES[alert["alert"]], [alert["alert"]]) for alert in alerts]
    cases += [case(HEALTHY, []), case({}, ["RayOperatorHasNoLeader"])]
    (tmp_path / "rules").write_text(json.dumps({"groups": [{"name": "all", "rules": [*alerts, *records]}]}))
    (tmp_path / "cases").write_text(json.dumps({"rule_files": ["rules"], "tests": cases}))

    assert "SUCCESS" in run(debian_programs() / "usr/bin/promtool", "test", "rules", "cases", cwd=tmp_path)
