"""Any file as rows and columns of text and numbers, within the limits."""
