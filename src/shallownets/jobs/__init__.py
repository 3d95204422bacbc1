"""What every job shares: its fingerprint, its receipt, and the process that carries it out."""
