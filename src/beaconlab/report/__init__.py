"""Tables, timelines and exports."""
