"""Proposing crops: a shortlist by subject and composition, ranked by a scorer if there is one."""
