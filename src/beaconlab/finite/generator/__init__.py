"""Generates worlds from a workflow's library, as twins: pairs that differ in one directive."""
