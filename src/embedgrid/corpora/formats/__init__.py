"""Files of any supported format, as a stream of records. Training and prediction both read through here."""
