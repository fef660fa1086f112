"""Which waiting run of a namespace starts next (G11). Pure: no I/O and no clock."""
