"""What all desks share: staff, a handbook, mail, approvals, notices and the generator."""
