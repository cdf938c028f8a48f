"""Fitting any finite mixture: the driver, its starts, and standard errors."""
