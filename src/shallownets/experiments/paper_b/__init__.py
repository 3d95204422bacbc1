"""Paper B: ELM, USA and conjugate gradients on SinC, Diabetes and MNIST."""
