"""An upload as it is understood under the settings: its design, values and samples."""
