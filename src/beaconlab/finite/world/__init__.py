"""The formal record: workflows, roles, directives and conditions, and the files that hold them."""
