"""The error that a field type raises, under the name that the manual gives it."""

from selfverify.records.values import BadValue

__all__ = ["BadValue"]
