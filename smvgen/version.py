__version__ = "0.1.0"
REPORT_FORMAT = 1
"""Of every JSON document that a command prints."""
