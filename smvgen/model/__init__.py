"""Propositions, temporal formulas and rendering to SMV.

Nothing is imported here: the engines need `formulas` and `model` alone, and those load no NumPy.
"""
