"""Tells you whether to trust a clustering, and why not."""
