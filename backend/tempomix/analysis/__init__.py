"""The domain: an experiment, its settings, and the pipeline from there to a result."""
