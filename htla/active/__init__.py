"""Pool-based active learning: the learner, and the strategies that choose what to translate."""
