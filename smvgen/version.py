__version__ = "0.2.0"
REPORT_FORMAT = 1
"""Of every JSON document that a command prints."""
METHOD = 2
"""Raise it whenever trust or stability would come out otherwise for a stored run."""
