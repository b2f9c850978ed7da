"""Tools, the guard and the scripted reviewer. Writes the trace."""
