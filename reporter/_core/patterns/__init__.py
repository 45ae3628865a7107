"""Traits of the input under which errors, or changes, gather."""
