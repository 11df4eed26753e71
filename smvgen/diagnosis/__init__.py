"""A checker's answers -> verdicts, iterations and objects."""
