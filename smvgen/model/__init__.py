"""Propositions, CTL and rendering to SMV.

Nothing is imported here: the engines need `ctl` and `model` alone, and those load no NumPy.
"""
