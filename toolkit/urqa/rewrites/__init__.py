"""Rewrites of one question into another with a new label: `invert` for comparisons and `prune` for bridges.

Each is a function from a record to a record or a skip. The result keeps the source's id and has `rule`,
`answer_aliases` and `verified`. One that could be written but not verified has `verified=False` and says why in
`extra["unverified_reason"]`.
"""
