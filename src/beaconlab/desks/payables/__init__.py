"""Accounts payable: invoices to pay, hold or reject."""
