"""Runs the tools of a finite world, with permissions, faults and a scripted reviewer."""
