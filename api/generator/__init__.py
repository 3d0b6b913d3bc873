"""Turns tables of functions (*.api) into C++. docs/api-tables.md describes both."""
