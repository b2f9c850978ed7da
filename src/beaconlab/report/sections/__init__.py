"""The sections of a report. Each function lays out one `Section`, or returns None to skip it."""
