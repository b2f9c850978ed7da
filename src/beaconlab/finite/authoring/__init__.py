"""Tools for writing and checking scenarios: `beacon new`, `check`, `audit` and `worlds`."""
