"""Completing an upload for another tool, and comparing the methods that can."""
