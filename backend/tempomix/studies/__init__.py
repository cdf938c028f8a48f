"""What can be asked of a fit or an upload, a folder each. A folder's `study.py` declares it."""
