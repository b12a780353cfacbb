"""Models that return a law and not a point, with one file for each loss.

In the order of the chapters: `divergence` and `gaussian` (6); `latent_noise` and `squared` (7);
`gaussian_network`, `mixture`, `flow` and `moments` (8); `vae`, `gan` and `diffusion` (9). `base`
says what a loss must provide, `network` is the network that they share, and `conditional` trains
any of them. `auto` (13) is the one to use on a real table, and `model` is what they can all do.
`joint` (14) has the losses for several outputs at once.
"""
