"""A Result as text, JSON, CSV, HTML and plots."""
