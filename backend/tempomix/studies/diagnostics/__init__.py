"""How a fit was reached, and how well it describes the noise."""
