"""What every kind of world shares: messages, the trace, outcomes, and the interface to a kind."""
