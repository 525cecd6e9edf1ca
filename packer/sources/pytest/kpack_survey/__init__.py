"""Finds the pytest suites among the tests, and everything that their Python code needs."""
