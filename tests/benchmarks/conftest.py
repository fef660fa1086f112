# They start control planes and operators for minutes, so they run only when named, as `make test-bench` does.
collect_ignore = ["test_peers.py", "test_scenarios.py"]
