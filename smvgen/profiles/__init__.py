"""What each cluster is, and which one a new row belongs to."""
