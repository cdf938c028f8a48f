"""Each module adds its commands to an `app` of its own, and imports heavy libraries late."""
