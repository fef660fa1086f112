"""Whether a run could start, found out before anything is stopped or created."""
