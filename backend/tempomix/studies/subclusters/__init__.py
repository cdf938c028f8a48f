"""Sub-clusters in the tables, the report and the methods."""
