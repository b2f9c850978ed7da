"""Data retention: customer accounts to erase with SQL, or else to hold or reject."""
