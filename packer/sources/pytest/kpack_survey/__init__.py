"""Finds the pytest suites among some tests, and all that their Python needs."""
