"""A package, so that its operator is stopped before the tests of other clients start theirs."""
