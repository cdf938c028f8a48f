"""Each module here has a `router`, which `create_app` finds and mounts under /api/v1."""
