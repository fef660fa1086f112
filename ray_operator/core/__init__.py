"""What every controller is made of: plans, effects, caches and back-off. Pure: no I/O, no clock."""
