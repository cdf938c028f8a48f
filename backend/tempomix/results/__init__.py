"""The sweep over numbers of clusters, what it found, and what can be read from that."""
