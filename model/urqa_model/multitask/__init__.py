"""The multi-task model of Ho et al. (2023): paragraph selection, a BigBird encoder, and heads for three tasks."""
