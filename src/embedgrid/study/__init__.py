"""A plan, run in memory."""
