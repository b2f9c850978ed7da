"""Study, scenario and incident files, and public releases of their worlds."""
