"""Small edits of Python source, of three kinds.

`mutants` measure how strong a reference's tests are. `slips` are what an author might have meant instead, and lead
to questions. `omissions` put in what a small model tends to leave out.
"""
