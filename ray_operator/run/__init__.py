"""The run layer: checks, admits, creates, follows, judges and tears down a run. Pure, and names no kind."""
