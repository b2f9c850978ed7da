"""The run file. All of Beacon's SQL is here."""
