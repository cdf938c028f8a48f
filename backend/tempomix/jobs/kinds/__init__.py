"""Work other than a plain analysis. Workers find each `Study` and `Derivation` defined here."""
