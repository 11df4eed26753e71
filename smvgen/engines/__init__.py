"""Model checkers behind one protocol. They know models and CTL, and nothing of clustering."""
