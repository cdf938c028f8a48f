"""From a dataset to an experiment: what was read, and what is asked."""
