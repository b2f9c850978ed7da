"""The viewer and the review pages, served on loopback."""
