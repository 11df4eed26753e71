"""Many partitions of one dataset, made and ranked."""
