"""The five baselines of Zhou et al. (2016)."""
