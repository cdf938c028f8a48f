"""Simulated experiments whose truth is known."""
