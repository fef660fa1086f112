# It starts control planes and operators for minutes, so it runs only when named, as `make test-bench` does.
collect_ignore = ["test_scenarios.py"]
