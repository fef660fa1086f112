"""Tells the author of a SparkPolicy whether it can be used. Other controllers apply it."""
