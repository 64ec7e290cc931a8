"""Random edits of true steps, judged by the prover, the sampler and an independent oracle."""
