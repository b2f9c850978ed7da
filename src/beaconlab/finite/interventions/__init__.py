"""The changes that `beacon explain` tries in a finite world."""
