"""Paper A: Pi-Sigma networks on G(x)."""
