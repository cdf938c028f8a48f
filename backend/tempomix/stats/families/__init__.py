"""The distributions that a cluster can have."""
