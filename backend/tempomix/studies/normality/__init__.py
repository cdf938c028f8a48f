"""Which transform suits a Gaussian mixture."""
