"""Scripted agents for finite worlds."""
