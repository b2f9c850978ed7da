"""People operations: tickets for leave, pay, transfers, leavers and letters."""
