"""Compiled arithmetic, threads and small array tools that the statistics stand on."""
