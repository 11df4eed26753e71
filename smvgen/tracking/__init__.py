"""Follows clusters through periods: lasting names and events."""
