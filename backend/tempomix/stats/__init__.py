"""Arrays in, arrays out: mixtures, their fitting, and the preparation of counts."""
