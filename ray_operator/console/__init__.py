"""The console: a web server on loopback that shows what the user's own credentials may read."""
