"""What the trained readers and the studies share: devices, base models, adapters, checkpoints and training."""
