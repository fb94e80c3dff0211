from selfverify.validation.edits.edit import Edit, filled_in, logic
from selfverify.validation.edits.slips import slips_of as edits_of

__all__ = ["Edit", "edits_of", "filled_in", "logic"]
